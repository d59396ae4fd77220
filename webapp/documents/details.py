"""A document's catalogue id, year and group, set from a table."""

import re

from django.core.files.uploadedfile import UploadedFile as PostedFile
from django.db import transaction

from engine.errors import InputError
from engine.reading.tables import Row, Table
from webapp.collections.models import Collection
from webapp.documents.models import DETAIL_LENGTH, LAST_YEAR, Document
from webapp.documents.tables import DocumentFinder, TableOutcome, read_document_table

DETAILS = ("catalogue_id", "year", "group")
ALIASES = {
    **dict.fromkeys(("catalog_id", "catalogue_number", "catalog_number"), "catalogue_id"),
    **dict.fromkeys(("shelfmark", "shelf_mark", "pressmark", "call_number"), "catalogue_id"),
    **dict.fromkeys(("book", "series"), "group"),
}
# What a spreadsheet makes of an id of many digits: 9.91235E+17.
ROUNDED_NUMBER = re.compile(r"\d([.,]\d+)?[eE]\+\d\d")

Details = dict[str, str | int]


def import_details(collection: Collection, file: PostedFile) -> TableOutcome:
    table = read_document_table(file, [], **ALIASES)
    if table.columns.keys().isdisjoint(DETAILS):
        raise InputError("This table needs a column “catalogue id”, “year” or “group”.")
    outcome = TableOutcome()
    given: dict[int, Details] = {}
    for row, document_id in DocumentFinder(collection).rows(table, outcome):
        try:
            given[document_id] = _merged(given.get(document_id, {}), _details_in(table, row), row)
        except InputError as problem:
            outcome.problems.append(str(problem))
        else:
            outcome.taken += 1
    # A column at a time, so that no other is written back over a colleague's change.
    with transaction.atomic():
        for name in DETAILS:
            changed = [Document(pk=pk, **one) for pk, one in given.items() if name in one]
            Document.objects.bulk_update(changed, [name], batch_size=200)
    return outcome


def _merged(above: Details, details: Details, row: Row) -> Details:
    if any(above.get(name, value) != value for name, value in details.items()):
        raise row.error(f"“{row['file']}” has other details above, and those are kept.")
    return above | details


def _details_in(table: Table, row: Row) -> Details:
    """An empty cell changes nothing."""
    # With a no-break space, an id would look right and match nothing in the catalogue.
    details: Details = {name: " ".join(row[name].split()) for name in DETAILS if row[name]}
    if ROUNDED_NUMBER.fullmatch(row["catalogue_id"]):
        raise row.error(
            f"a spreadsheet has rounded this id to “{row['catalogue_id']}”. "
            "Format the column as text, and enter the ids again."
        )
    if any(len(row[name]) > DETAIL_LENGTH for name in DETAILS):
        raise row.error(f"a cell is longer than {DETAIL_LENGTH} characters.")
    if (year := table.whole_number(row, "year")) is not None:
        if not 1 <= year <= LAST_YEAR:
            raise row.error(f"“{row['year']}” is not a year.")
        details["year"] = year
    return details
