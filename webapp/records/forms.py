"""A record's values as people type them. The pages and the API both go through this."""

import re
from collections.abc import Mapping
from typing import Any

from django import forms
from django.http import QueryDict

from engine.catalogue.languages import language_code, language_name, language_of
from engine.errors import InputError
from engine.reading.dates import year_in
from engine.records.suggestion import FIELD_LABELS, SEPARATOR
from webapp.documents.forms import TableForm
from webapp.documents.models import TITLE_LENGTH

LINE_LENGTH = 300
PASSAGE_LENGTH = 10_000


class Passage(forms.CharField):
    """Text in which line breaks and runs of spaces mean nothing."""

    def __init__(self, max_length: int = LINE_LENGTH, rows: int = 0, **options: Any) -> None:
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


class RecordForm(forms.Form):
    title = Passage(TITLE_LENGTH, rows=2)
    authors = Listed(PASSAGE_LENGTH, rows=3, help_text="One a line.")
    year = Passage()
    language = LanguageField(help_text="A name or code: German or de.")
    doi = Passage()
    isbn = Passage()
    institution = Passage()
    degree = Passage()
    keywords = Listed(PASSAGE_LENGTH, rows=2, help_text="One a line.")
    abstract = Passage(PASSAGE_LENGTH, rows=4)

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        for name, field in self.fields.items():
            field.label = FIELD_LABELS[name]

    @classmethod
    def filled(cls, shown: Mapping[str, str], typed: Mapping[str, str]) -> "RecordForm":
        """As a page would send it that showed these values, and had those typed over them."""
        sent = {f"initial-{name}": text for name, text in shown.items()}
        return cls({**shown, **typed, **sent}, initial=dict(shown))

    @classmethod
    def posted(cls, current: Mapping[str, str], data: QueryDict) -> "RecordForm":
        shown = {name: data.get(f"initial-{name}", text) for name, text in current.items()}
        return cls.filled(shown, {name: str(data[name]) for name in current if name in data})

    @property
    def typed(self) -> dict[str, str]:
        return {name: self.data[name] for name in self.changed_data}

    def clean_year(self) -> str:
        year = self.cleaned_data["year"]
        try:
            return year and str(year_in(year))
        except InputError as problem:
            raise forms.ValidationError(str(problem)) from None

    def clean_doi(self) -> str:
        typed = self.cleaned_data["doi"]
        doi = re.sub(r"(?i)^((https?://)?(dx\.)?doi\.org/|doi:? ?)", "", typed)
        if typed and not re.fullmatch(r"10\.[\d.]+/\S+", doi):
            raise forms.ValidationError("A DOI looks like 10.1000/182.")
        return doi

    def clean_isbn(self) -> str:
        # Misprinted ones are catalogued too, so the check digit is not checked.
        typed = self.cleaned_data["isbn"]
        isbn = re.sub(r"^ISBN(-1[03])?|[-‐–: ]", "", typed.upper())
        if typed and not re.fullmatch("[0-9]{9}[0-9X]|[0-9]{13}", isbn):
            raise forms.ValidationError("An ISBN has 10 or 13 digits.")
        return isbn


class DetailsTableForm(TableForm):
    file = forms.FileField(
        label="Table",
        help_text="CSV or XLSX with a column “file” (a name, path or checksum) and any of "
        "“catalogue id”, “year” and “group”. A group is a book or series: its documents are "
        "never split between training and testing.",
    )
