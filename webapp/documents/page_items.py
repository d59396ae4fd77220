"""Makes a run's items of spans of pages, which are named by id since a volume can be renumbered."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from django.db.models import QuerySet

from engine.sandbox import map_for
from webapp.documents.models import Page
from webapp.runs.models import Item
from webapp.runs.tasks import BATCH_S, Computed, NewItem, SmallItemTask, Workbench

# Marks the item of a page that failed among others.
ALONE = "alone"


class Span(NamedTuple):
    document_name: str
    first: int
    last: int
    page_ids: Sequence[int]

    def __str__(self) -> str:
        if self.first == self.last:
            return f"{self.document_name}, page {self.first}"
        return f"{self.document_name}, pages {self.first} to {self.last}"


class SpanTask(SmallItemTask[Computed]):
    """Its spans are computed one by one, and those that took little time are stored together."""

    most_in_batch = 16
    subjects = {"pages": (Page, "pk")}

    @abstractmethod
    def compute(self, item: Item, workbench: Workbench) -> Computed: ...

    def compute_batch(self, items: Sequence[Item], workbench: Workbench) -> list[Computed]:
        return map_for(BATCH_S, self.compute, ((item, workbench) for item in items))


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


def item_alone(page: Page) -> NewItem:
    """For a page that failed among others. By itself it fails alone, and with its reason."""
    return NewItem(str(page), {"pages": [page.pk], ALONE: True})


def spans_among(pages: QuerySet[Page], cut: Callable[[int], Iterable[range]]) -> Iterator[Span]:
    """`cut` gives the stretches of so many pages of one document."""
    rows = pages.values_list("document", "document__name", "id", "number").iterator()
    for (_, name), of_document in groupby(rows, key=lambda row: row[:2]):
        _, _, ids, numbers = zip(*of_document, strict=True)
        for span in cut(len(ids)):
            yield Span(name, numbers[span[0]], numbers[span[-1]], ids[span.start : span.stop])


def pages_of_item(*items: Item) -> QuerySet[Page]:
    """Those that have not been deleted since it was planned. Several are of one stage."""
    ids = [pk for item in items for pk in item.data["pages"]]
    return Page.objects.filter(pk__in=ids, document__collection=items[0].stage.run.collection_id)


def _item(spans: list[Span], ids: list[int]) -> NewItem:
    others = f", and {len(spans) - 1} more" if spans[1:] else ""
    return NewItem(f"{spans[0]}{others}", {"pages": ids})
