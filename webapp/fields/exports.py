"""One row a document, with a column for each field."""

from django.db.models import QuerySet
from django.http import StreamingHttpResponse

from webapp.fields.models import FragmentSet, SetDocument
from webapp.ui.exports import table_response

OWN_COLUMNS = ["document", "catalogue_id", "origin", "problem"]
# Each brings all its lines.
DOCUMENTS_AT_ONCE = 100


def documents_response(
    fragment_set: FragmentSet, documents: QuerySet[SetDocument], extension: str
) -> StreamingHttpResponse:
    fields = fragment_set.fields()
    headings = [f"{name} (field)" if name in OWN_COLUMNS else name for name in fields]
    rows = (
        [one.name, one.catalogue_id, *one.cells(fields), one.origin, one.problem]
        for one in documents.iterator(DOCUMENTS_AT_ONCE)
    )
    columns = [*OWN_COLUMNS[:2], *headings, *OWN_COLUMNS[2:]]
    return table_response("fields", extension, columns, rows)
