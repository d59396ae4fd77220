"""Documents' catalogue ids, years and groups, set from a table."""

import re
from collections.abc import Iterator

from django.core.files.uploadedfile import UploadedFile

from engine.errors import InputError
from engine.reading.dates import year_in
from engine.reading.names import clean_path
from engine.reading.tables import Row
from webapp.accounts.models import User
from webapp.collections.models import Collection
from webapp.documents.models import DETAIL_LENGTH
from webapp.documents.tables import (
    DocumentFinder,
    TableOutcome,
    read_document_table,
)
from webapp.labels.imports import Given, import_labels
from webapp.labels.models import Change
from webapp.records.labelling import RecordLabelling

DETAILS = ("catalogue_id", "year", "group")
ALIASES = {
    **dict.fromkeys(("catalog_id", "catalogue_number", "catalog_number"), "catalogue_id"),
    **dict.fromkeys(("shelfmark", "shelf_mark", "pressmark", "call_number"), "catalogue_id"),
    **dict.fromkeys(("book", "series"), "group"),
}
# What a spreadsheet makes of an id of many digits: 9.91235E+17.
ROUNDED_NUMBER = re.compile(r"\d([.,]\d+)?[eE]\+\d\d")


def import_details(
    collection: Collection, file: UploadedFile, *, by: User, encoding: str = ""
) -> TableOutcome:
    """A faulty cell is named and left out; the rest of its row is taken."""
    table = read_document_table(file, [], ALIASES, encoding)
    if table.columns.keys().isdisjoint(DETAILS):
        raise InputError("This table needs a column “catalogue id”, “year” or “group”.")
    outcome = TableOutcome.of(table, [*DETAILS, "predicted_year"])
    given: dict[int, Given] = {}
    for row, pk in DocumentFinder(collection).rows(table, outcome):
        cells = dict(_sound_cells(row, outcome))
        if not cells and any(row[name] for name in DETAILS):
            continue
        if cells.get("year") == row["predicted_year"]:
            # The model's own, unedited, which must not pass for the library's.
            del cells["year"]
        one = given.setdefault(pk, Given(f"Line {row.line}", pk))
        for name, value in cells.items():
            said = one.fields if name == "year" else one.details
            if said.setdefault(name, value) != value:
                problem = (
                    f"“{row['file']}” has another {name.replace('_', ' ')} above, which is kept."
                )
                outcome.problems.append(str(row.error(problem)))
    change = Change(made_by=by, source=clean_path(file.name or ""))
    import_labels(collection, RecordLabelling(), given, outcome, change)
    return outcome


def _sound_cells(row: Row, outcome: TableOutcome) -> Iterator[tuple[str, str]]:
    for name in DETAILS:
        # With a no-break space, an id would look right and match nothing in the catalogue.
        if text := " ".join(row[name].split()):
            try:
                yield name, _cleaned(name, text)
            except InputError as problem:
                outcome.problems.append(str(row.error(str(problem))))


def _cleaned(name: str, text: str) -> str:
    if len(text) > DETAIL_LENGTH:
        raise InputError(f"its {name.replace('_', ' ')} is over {DETAIL_LENGTH} characters long.")
    if name == "catalogue_id" and ROUNDED_NUMBER.fullmatch(text):
        raise InputError(
            f"a spreadsheet has rounded this id to “{text}”. "
            "Format the column as text, and enter the ids again."
        )
    return str(year_in(text)) if name == "year" else text
