"""Records as the pages show them."""

from collections.abc import Sequence
from typing import Any

from django.urls import reverse

from webapp.collections.headlines import Headline, to_review
from webapp.collections.models import Collection
from webapp.documents.analyses import count_unanalysed
from webapp.documents.models import Document, Page
from webapp.documents.outlines import Outline
from webapp.records.filters import DISPUTED, STATES
from webapp.records.models import DocumentRecord
from webapp.ui.charts import Bar, bars_by_state


def state_bars(collection: Collection) -> dict[str, Bar]:
    records = DocumentRecord.objects.filter(collection=collection)
    return bars_by_state(records, STATES, reverse("records:index", args=[collection.pk]))


def count_disputed(collection: Collection) -> int:
    return DocumentRecord.objects.filter(DISPUTED, collection=collection).count()


def overview(collection: Collection) -> dict[str, Any]:
    records = DocumentRecord.objects.filter(collection=collection)
    return {
        "bars": list(state_bars(collection).values()),
        "missing": count_unanalysed(collection, records),
    }


def headlines(collection: Collection) -> list[Headline]:
    count = DocumentRecord.objects.filter(collection=collection, needs_review=True).count()
    advice = "Confirm or correct the doubtful values, which are kept from catalogues until then."
    query = {"state": "doubtful", "sort": "confidence"}
    return [to_review(collection, "records", count, "record", advice, **query)]


def panel(document: Document, page: Page) -> dict[str, Any]:
    return {"record": DocumentRecord.objects.filter(document=document).first()}


def outlines(pages: Sequence[Page]) -> dict[int, list[Outline]]:
    documents = {page.document_id for page in pages}
    records = DocumentRecord.objects.select_related("document").in_bulk(documents)
    return {
        page.pk: outlines_on(records[page.document_id], page)
        for page in pages
        if page.document_id in records
    }


def outlines_on(record: DocumentRecord, page: Page) -> list[Outline]:
    return [
        Outline(box, f"record-{entry.name}", entry.label)
        for entry in record.entries.values()
        if entry.page == page.number
        for box in entry.boxes
    ]
