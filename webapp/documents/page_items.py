"""Makes a run's items of spans of pages, which are named by id since a volume can be renumbered."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from django.db.models import QuerySet

from webapp.documents.models import Page
from webapp.runs.models import Item
from webapp.runs.tasks import NewItem


class Span(NamedTuple):
    document_name: str
    first: int
    last: int
    page_ids: Sequence[int]

    def __str__(self) -> str:
        if self.first == self.last:
            return f"{self.document_name}, page {self.first}"
        return f"{self.document_name}, pages {self.first} to {self.last}"


def page_items(spans: Iterable[Span], most_pages: int) -> Iterator[NewItem]:
    """Short documents share an item, or its bookkeeping would cost as much as their pages."""
    taken: list[Span] = []
    ids: list[int] = []
    for span in spans:
        if ids and len(ids) + len(span.page_ids) > most_pages:
            yield _item(taken, ids)
            taken, ids = [], []
        taken.append(span)
        ids += span.page_ids
    if ids:
        yield _item(taken, ids)


def spans_among(pages: QuerySet[Page], cut: Callable[[int], Iterable[range]]) -> Iterator[Span]:
    """`cut` gives the stretches of so many pages of one document."""
    rows = pages.values_list("document", "document__name", "id", "number").iterator()
    for (_, name), of_document in groupby(rows, key=lambda row: row[:2]):
        _, _, ids, numbers = zip(*of_document, strict=True)
        for span in cut(len(ids)):
            yield Span(name, numbers[span[0]], numbers[span[-1]], ids[span.start : span.stop])


def pages_of_item(item: Item) -> QuerySet[Page]:
    """Those that have not been deleted since the item was planned."""
    collection_id = item.stage.run.collection_id
    return Page.objects.filter(pk__in=item.data["pages"], document__collection=collection_id)


def _item(spans: list[Span], ids: list[int]) -> NewItem:
    others = f", and {len(spans) - 1} more" if spans[1:] else ""
    return NewItem(f"{spans[0]}{others}", {"pages": ids})
