"""Records as the pages show them."""

from collections.abc import Sequence
from typing import Any

from django.urls import reverse

from webapp.collections.headlines import Headline, to_review
from webapp.collections.models import Collection
from webapp.documents.analyses import Outline, count_unanalysed
from webapp.documents.models import Document, Page
from webapp.records.filters import STATES
from webapp.records.forms import RecordForm
from webapp.records.models import DocumentRecord
from webapp.ui.charts import Bar, bars_by_state


def state_bars(collection: Collection) -> dict[str, Bar]:
    records = DocumentRecord.objects.filter(collection=collection)
    return bars_by_state(records, STATES, reverse("records:index", args=[collection.pk]))


def overview(collection: Collection) -> dict[str, Any]:
    records = DocumentRecord.objects.filter(collection=collection)
    return {
        "bars": list(state_bars(collection).values()),
        "missing": count_unanalysed(collection, records),
    }


def headlines(collection: Collection) -> list[Headline]:
    count = DocumentRecord.objects.filter(collection=collection, needs_review=True).count()
    return [to_review(collection, "records", count, "record", state="doubtful", sort="confidence")]


def panel(document: Document, page: Page) -> dict[str, Any]:
    return {"record": DocumentRecord.objects.filter(document=document).first()}


def outlines(pages: Sequence[Page]) -> dict[int, list[Outline]]:
    documents = {page.document_id for page in pages}
    records = DocumentRecord.objects.select_related("document").in_bulk(documents)
    return {
        page.pk: _outlines(records[page.document_id], page)
        for page in pages
        if page.document_id in records
    }


def _outlines(record: DocumentRecord, page: Page) -> list[Outline]:
    return [
        Outline(box, f"record-{entry.name}", entry.label)
        for entry in record.entries.values()
        if entry.page == page.number
        for box in entry.boxes
    ]


def review_card(record: DocumentRecord, form: RecordForm | None = None) -> dict[str, Any]:
    """The form, beside the title's page and then any other that a value came from."""
    entries = record.entries.values()
    numbers = list(dict.fromkeys([entry.page for entry in entries if entry.page] or [1]))
    if not record.entries["title"].page:
        numbers = sorted({1, 2, 3, *numbers})
    found = record.document.pages.filter(number__in=numbers).defer("text")
    pages = sorted(found, key=lambda page: numbers.index(page.number))
    form = form or RecordForm(initial=record.texts)
    return {
        "pages": [(page, _outlines(record, page)) for page in pages],
        "rows": [(form[entry.name], entry) for entry in entries],
        "form": form,
        "is_typed_in": True,
    }
