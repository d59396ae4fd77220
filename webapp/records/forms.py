"""A record's values as people type them. The pages, the API and imports all go through this."""

import re
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django import forms
from django.http import QueryDict

from engine.catalogue.languages import language_code, language_name, language_of
from engine.catalogue.names import DIVISION, ORGANISATION, PERSON
from engine.catalogue.values import iso_date, plain_doi, plain_isbn, plain_issn
from engine.errors import InputError
from engine.reading.dates import year_in
from engine.records.suggestion import FIELD_LABELS, SEPARATOR
from webapp.documents.forms import TableForm
from webapp.documents.models import TITLE_LENGTH
from webapp.records.models import DocumentRecord, NameEntry

LINE_LENGTH = 300
RIGHTS_LENGTH = 2000
PASSAGE_LENGTH = 10_000
# Some papers have thousands of authors, and a request only so many fields.
NAMES_SHOWN = 100


class Passage(forms.CharField):
    """Text in which line breaks and runs of spaces mean nothing."""

    def __init__(
        self,
        max_length: int = LINE_LENGTH,
        rows: int = 0,
        read: Callable[[str], object] = str,
        **options: Any,
    ) -> None:
        """`read` gives the value to store, or raises an InputError."""
        self.read = read
        attributes = {"dir": "auto", "autocomplete": "off"}
        widget = (
            forms.Textarea(attributes | {"rows": rows}) if rows else forms.TextInput(attributes)
        )
        # The page sends back what it showed, by which we tell what the person changed.
        super().__init__(
            required=False,
            max_length=max_length,
            widget=widget,
            show_hidden_initial=True,
            **options,
        )

    def to_python(self, value: Any) -> str:
        return " ".join((super().to_python(value) or "").split())

    def clean(self, value: Any) -> str:
        text = super().clean(value)
        try:
            return text and str(self.read(text))
        except InputError as problem:
            raise forms.ValidationError(str(problem)) from None


class Listed(Passage):
    """Several names or terms. Commas do not part them, since "Surname, Forename" is one."""

    def to_python(self, value: Any) -> str:
        parts = (" ".join(part.split()) for part in re.split(r"[\n|;]", str(value or "")))
        return SEPARATOR.join(part for part in parts if part)

    def prepare_value(self, value: str | None) -> str:
        return (value or "").replace(SEPARATOR, "\n")


class LanguageField(Passage):
    """Kept as an ISO 639 code, and shown by its name wherever that leads back to the language."""

    def to_python(self, value: Any) -> str:
        typed = super().to_python(value)
        code = typed and language_code(typed)
        if code is None:
            raise forms.ValidationError(
                "Give its English name or its ISO 639 code, such as German or de."
            )
        return code

    def prepare_value(self, value: str | None) -> str | None:
        name = value and language_name(value)
        code = name and language_code(name)
        return name if value and code and language_of(code) == language_of(value) else value


FIELDS = {
    "title": Passage(TITLE_LENGTH, rows=2),
    "subtitle": Passage(TITLE_LENGTH, rows=1),
    "authors": Listed(PASSAGE_LENGTH, rows=2, help_text="As printed, one a line."),
    "organisation": Passage(rows=1),
    "year": Passage(read=year_in),
    "date": Passage(read=iso_date, help_text="Such as 1987-03-24 or 1987-03."),
    "publisher": Passage(),
    "place": Passage(),
    "journal": Passage(rows=1),
    "language": LanguageField(help_text="A name or code: German or de."),
    "doi": Passage(read=plain_doi),
    "isbn": Passage(read=plain_isbn),
    "issn": Passage(read=plain_issn),
    "rights": Passage(RIGHTS_LENGTH, rows=1),
    "institution": Passage(),
    "degree": Passage(),
    "keywords": Listed(PASSAGE_LENGTH, rows=2, help_text="One a line."),
    "abstract": Passage(PASSAGE_LENGTH, rows=4),
}


def cleaned_text(name: str, text: str) -> str:
    try:
        return FIELDS[name].clean(text)
    except forms.ValidationError as error:
        raise InputError(error.messages[0]) from None


@dataclass(frozen=True)
class NameRow:
    """The boxes for one author's name. Their page sends back what it showed, as for any field."""

    entry: NameEntry
    # Each by the parts of DIVISION.
    shown: Mapping[str, str]
    typed: Mapping[str, str]

    @property
    def is_changed(self) -> bool:
        return self.typed != self.shown


def posted_names(data: QueryDict) -> dict[str, dict[str, str]]:
    """By an author as printed, the division of each name that was changed on the page."""
    columns = [data.getlist(f"{start}-{part}") for start in ("name", "shown") for part in DIVISION]
    changed = {}
    for printed, *cells in zip(data.getlist("name-printed"), *columns, strict=False):
        typed, shown = cells[: len(DIVISION)], cells[len(DIVISION) :]
        if typed != shown:
            changed[printed] = division = dict(zip(DIVISION, typed, strict=True))
            if typed[0] == shown[0]:
                division["kind"] = PERSON  # Only a person has a family or given name to change.
    return changed


class RecordForm(forms.Form):
    NAME_KINDS = {PERSON: "Person", ORGANISATION: "Organisation"}
    names: Sequence[NameEntry] = ()
    typed_names: Mapping[str, Mapping[str, str]] = {}

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        for name, label in FIELD_LABELS.items():
            self.fields[name] = field = deepcopy(FIELDS[name])
            field.label = label

    @classmethod
    def of(cls, record: DocumentRecord) -> "RecordForm":
        form = cls(initial=record.texts)
        form.names = record.names
        return form

    @classmethod
    def posted(cls, record: DocumentRecord, data: QueryDict) -> "RecordForm":
        shown = {name: data.get(f"initial-{name}", text) for name, text in record.texts.items()}
        form = cls._filled(shown, {name: str(data[name]) for name in shown if name in data})
        form.typed_names = posted_names(data)
        return form

    def shown_again(self, record: DocumentRecord) -> "RecordForm":
        """What the person did not type is as it is now, since the new page counts as seen."""
        form = self._filled(record.texts, {name: self.data[name] for name in self.changed_data})
        authors = FIELDS["authors"].to_python(form.data["authors"])
        form.names = [record.name_entry(one) for one in authors.split(SEPARATOR) if one]
        form.typed_names = self.typed_names
        return form

    @classmethod
    def _filled(cls, shown: Mapping[str, str], typed: Mapping[str, str]) -> "RecordForm":
        """As a page would send it that showed these values, and had those typed over them."""
        sent = {f"initial-{name}": text for name, text in shown.items()}
        return cls({**shown, **typed, **sent}, initial=dict(shown))

    @cached_property
    def name_rows(self) -> list[NameRow]:
        return [
            NameRow(one, shown := one.name.division, self.typed_names.get(one.name.printed, shown))
            for one in self.names[:NAMES_SHOWN]
        ]


class ImportForm(TableForm):
    file = forms.FileField(
        label="File", help_text="CSV, XLSX, MARC (.mrc), MARCXML, MODS or Dublin Core, up to 20 MB."
    )
