"""Makes a run's items of spans of pages, which are named by id since a volume can be renumbered."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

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


def _item(spans: list[Span], ids: list[int]) -> NewItem:
    others = f", and {len(spans) - 1} more" if spans[1:] else ""
    return NewItem(f"{spans[0]}{others}", {"pages": ids})
