"""Imports a library's own records, ids and groups, from a table or a catalogue's file."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from django.core.files.uploadedfile import UploadedFile

from engine import limits
from engine.catalogue.languages import language_of, shortest_code
from engine.catalogue.names import parse_name
from engine.catalogue.reading.files import read_records
from engine.catalogue.reading.incoming import Incoming
from engine.catalogue.titles import full_title, plainly_differ
from engine.errors import InputError
from engine.reading.dates import year_in
from engine.reading.names import clean_path
from engine.records.suggestion import FIELD_LABELS, SEPARATOR
from webapp.accounts.models import User
from webapp.batching import batches
from webapp.collections.models import Collection
from webapp.documents.models import DETAIL_LENGTH
from webapp.documents.tables import MAX_TABLE_BYTES, TableOutcome
from webapp.labels.imports import Given, import_labels
from webapp.labels.models import Change, Origin
from webapp.records import name_labels
from webapp.records.forms import cleaned_text
from webapp.records.labelling import RecordLabelling
from webapp.records.matching import label_of, matched
from webapp.records.models import DocumentRecord
from webapp.records.tables import read_rows

# What a spreadsheet makes of an id of many digits: 9.91235E+17.
ROUNDED_NUMBER = re.compile(r"\d([.,]\d+)?[eE]\+\d\d")
# As repositories code a language: "en_US" or "pt-BR".
WITH_REGION = re.compile(r"([a-z]{2,3})[-_][A-Za-z]{2,4}")
# Such as "1987", "[c. 1900]", "1878-1880" or "MDCCXII", which have no day or month to lose.
ONLY_YEARS = re.compile(
    r"(?i)\W*(?:(?:ca?|circa|anno)\b\W*|c)?(?:\d{4}(?:\W+\d{4})?|[MDCLXVI.]+)\W*"
)


@dataclass
class CatalogueOutcome(TableOutcome):
    """Its `unused_columns` are tags or elements. Every catalogue has some: they are no fault."""

    column_noun = "fields"

    @property
    def all_problems(self) -> list[str]:
        return self.problems


def import_records(
    collection: Collection,
    file: UploadedFile,
    *,
    by: User,
    encoding: str = "",
    only_details: bool = False,
) -> TableOutcome:
    """A faulty value is named and left out; the rest of its record is taken."""
    records, outcome = (None if only_details else _read_catalogue(file, encoding)) or read_rows(
        file, encoding, only_details=only_details
    )
    given: dict[int, Given] = {}
    for batch in batches(list(matched(collection, records, outcome))):
        for record, current in with_current(collection, batch):
            before = len(outcome.problems)
            said = said_by(record, current, outcome)
            if said or len(outcome.problems) == before:
                one = given.setdefault(current.pk, Given(label_of(record), current.pk))
                merge(said, one, record, outcome)
    change = Change(made_by=by, source=clean_path(file.name or ""))
    import_labels(collection, RecordLabelling(), given, outcome, change)
    return outcome


def _read_catalogue(
    file: UploadedFile, encoding: str
) -> tuple[Iterable[Incoming], TableOutcome] | None:
    if (file.size or 0) > MAX_TABLE_BYTES:
        raise InputError(f"This file is over {MAX_TABLE_BYTES // limits.MIB} MB. Split it.")
    records = read_records(file.read(), encoding)
    file.seek(0)
    if records is None:
        return None
    unused = sorted({name for record in records for name in record.unused})
    is_ours = all(record.keys.checksums for record in records)
    return records, CatalogueOutcome(unused_columns=unused, is_of_export=is_ours)


def with_current(
    collection: Collection, batch: Sequence[tuple[Incoming, int]]
) -> Iterator[tuple[Incoming, DocumentRecord]]:
    ids = [pk for _, pk in batch]
    stored = DocumentRecord.objects.in_bulk(ids)
    catalogue_ids = dict(collection.documents.filter(pk__in=ids).values_list("pk", "catalogue_id"))
    for record, pk in batch:
        # A table's column says what the id is to be. A catalogue's record has many numbers.
        own, theirs = catalogue_ids.get(pk, ""), record.values.get("catalogue_id", "")
        is_key = own.casefold() == theirs.casefold() or not record.is_row
        if own and is_key and not (record.keys.files or record.keys.checksums):
            record.values.pop("catalogue_id", None)
        yield record, stored.get(pk) or DocumentRecord(document_id=pk)


def merge(said: dict[str, Any], given: Given, record: Incoming, outcome: TableOutcome) -> None:
    for name, value in said.items():
        so_far = given.details if name in ("catalogue_id", "group") else given.fields
        if so_far.setdefault(name, value) != value:
            whose = f"“{record.keys.files[0]}”" if record.keys.files else "its document"
            outcome.problems.append(
                f"{label_of(record)}: {whose} has another {_noun(name)} above, which is kept."
            )


def _noun(name: str) -> str:
    label = FIELD_LABELS.get(name, name.replace("_", " "))
    return label if label.isupper() else label[0].lower() + label[1:]


def said_by(record: Incoming, current: DocumentRecord, outcome: TableOutcome) -> dict[str, Any]:
    """The clean values that are the library's word, by a label's field or a document's detail."""
    said, problems = _sound_values(record)
    if record.keys.checksums:
        _keep_our_forms(said, current)
    # "de" and "ger" are one language.
    language = current.entries["language"].text
    if "language" in said and language_of(said["language"]) == language_of(language):
        said["language"] = language
    guessed = record.machine_made | ({"year"} if _is_year_of_guess(record) else set())
    for name in [name for name in said if name in guessed]:
        known = (current.entries[name].text, current.suggested.get(name, {}).get("text"))
        if said.pop(name) not in known:
            problems.append(
                f"its {_noun(name)} is marked as Pressmark's suggestion. If someone has "
                "corrected it, take that mark off."
            )
    _pair_with_title(said, current)
    outcome.problems += [f"{label_of(record)}: {problem}" for problem in problems]
    return said | _divisions(record, said, current)


def _pair_with_title(said: dict[str, str], current: DocumentRecord) -> None:
    """A subtitle comes and goes with its own title."""
    title = current.entries["title"]
    if not (title.text and "title" in said and plainly_differ(said["title"], title.text)):
        return
    if title.origin == Origin.REVIEWED:
        said.pop("subtitle", None)
    elif current.imported.get("subtitle"):
        said.setdefault("subtitle", "")


def _is_year_of_guess(record: Incoming) -> bool:
    """A format with one element for both gives the date, which holds the year."""
    return "date" in record.machine_made and "year" not in record.values


def _sound_values(record: Incoming) -> tuple[dict[str, str], list[str]]:
    said: dict[str, str] = {}
    problems = []
    for name, text in record.values.items():
        try:
            if name == "date" and len(text) <= DETAIL_LENGTH:
                said.setdefault("year", str(year_in(text)))
            if value := _cleaned(name, text):
                said[name] = value
        except InputError as problem:
            is_clear = name in ("year", "date", "catalogue_id", "group")
            problems.append(
                str(problem) if is_clear else f"its {_noun(name)} is left out. {problem}"
            )
    if "date" in said and int(said["date"][:4]) != int(said["year"]):
        problems.append(f"its date {said.pop('date')} is not in its year {said['year']}.")
    return said, problems


def _cleaned(name: str, text: str) -> str:
    if name == "date" and ONLY_YEARS.fullmatch(text):
        return ""
    if name == "language" and (coded := WITH_REGION.fullmatch(text)):
        text = coded[1]
    if name in ("isbn", "catalogue_id") and ROUNDED_NUMBER.fullmatch(text):
        raise InputError(
            f"{'A' if name == 'isbn' else 'a'} spreadsheet has rounded this id to “{text}”. "
            "Format the column as text, and enter the ids again."
        )
    if name in FIELD_LABELS:
        cleaned = cleaned_text(name, text)
        return shortest_code(cleaned) if name == "language" else cleaned
    # With a no-break space, an id would look right and match nothing in the catalogue.
    if len(text := " ".join(text.split())) > DETAIL_LENGTH:
        raise InputError(f"its {_noun(name)} is over {DETAIL_LENGTH} characters long.")
    return text


def _keep_our_forms(said: dict[str, str], current: DocumentRecord) -> None:
    """Our exports turn names round and part titles. That is no news when it comes back."""
    entries = current.entries
    if said.get("authors") == SEPARATOR.join(str(one.name) for one in current.names):
        said["authors"] = entries["authors"].text
    title = full_title(said.get("title", ""), said.get("subtitle", "")).rstrip(".")
    for subtitle in entries["subtitle"].text, "":
        if title and title == full_title(entries["title"].text, subtitle).rstrip("."):
            said.pop("subtitle", None)
            said["title"] = entries["title"].text
            break
    for name, text in said.items():
        if name in entries and entries[name].text.strip("[].") == text.strip("[]."):
            said[name] = entries[name].text


def _divisions(record: Incoming, said: dict[str, str], current: DocumentRecord) -> dict[str, Any]:
    """Only where the catalogue knows better than the name itself shows."""
    language = said.get("language", current.entries["language"].text)
    fields = {}
    for printed in said.get("authors", "").split(SEPARATOR):
        if division := record.divisions.get(printed):
            field = name_labels.field_of(printed)
            is_labelled = field in current.imported or field in current.reviewed
            if is_labelled or division != parse_name(printed, language).division:
                with suppress(InputError):
                    fields[field] = name_labels.cleaned_division(printed, **division)
    return fields
