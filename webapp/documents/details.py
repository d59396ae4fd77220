"""A document's catalogue id, year and group, set from a table."""

from django.core.files.uploadedfile import UploadedFile as PostedFile

from engine.errors import InputError
from engine.reading.tables import Row, Table
from webapp.collections.models import Collection
from webapp.documents.models import DETAIL_LENGTH, LAST_YEAR, Document
from webapp.documents.tables import DocumentFinder, TableOutcome, read_document_table

DETAILS = ("catalogue_id", "year", "group")
ALIASES = {
    **dict.fromkeys(("catalog_id", "shelfmark", "shelf_mark", "call_number"), "catalogue_id"),
    **dict.fromkeys(("book", "series"), "group"),
}


def import_details(collection: Collection, file: PostedFile) -> TableOutcome:
    table = read_document_table(file, [], **ALIASES)
    if table.columns.keys().isdisjoint(DETAILS):
        raise InputError("This table needs a column “catalogue id”, “year” or “group”.")
    outcome = TableOutcome()
    documents = collection.documents.only(*DETAILS, "collection").in_bulk()
    changed = {}
    for row, document_id in DocumentFinder(collection).rows(table, outcome):
        try:
            details = _details_in(table, row)
        except InputError as problem:
            outcome.problems.append(str(problem))
            continue
        outcome.taken += 1
        changed[document_id] = document = documents[document_id]
        for name, value in details.items():
            setattr(document, name, value)
    Document.objects.bulk_update(changed.values(), DETAILS, batch_size=200)
    return outcome


def _details_in(table: Table, row: Row) -> dict[str, str | int]:
    """An empty cell changes nothing."""
    details: dict[str, str | int] = {name: row[name] for name in DETAILS if row[name]}
    if any(len(row[name]) > DETAIL_LENGTH for name in DETAILS):
        raise row.error(f"a cell is longer than {DETAIL_LENGTH} characters.")
    if (year := table.whole_number(row, "year")) is not None:
        if not 1 <= year <= LAST_YEAR:
            raise row.error(f"“{row['year']}” is not a year.")
        details["year"] = year
    return details
