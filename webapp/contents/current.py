"""What documents say now, with their corrections, for pages and exports alike."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet

from engine.pages import grids, notes
from engine.pages.contents import Contents, Illustration, Note, Table
from webapp.batching import in_batches
from webapp.contents.models import PageContents, Passage
from webapp.pages.models import FOUND, PageResult

Part = Note | Table | Illustration

PAGES_AT_ONCE = 100


class Placed(NamedTuple):
    page_id: int
    number: int
    part: Part


def illustrations_on(page_ids: Sequence[int]) -> dict[int, tuple[Illustration, ...]]:
    rows = PageContents.objects.filter(pk__in=page_ids, lack="")
    return {row.pk: row.current.illustrations for row in rows}


def unread(results: QuerySet[PageResult]) -> QuerySet[PageResult]:
    """Those of the pages whose regions are still to be read."""
    return results.filter(FOUND, ~Exists(PageContents.objects.filter(pk=OuterRef("pk"))))


def parts_in(contents: Contents, kind: str) -> tuple[Part, ...]:
    by_kind: dict[str, tuple[Part, ...]] = {"footnote": contents.notes, "table": contents.tables}
    return by_kind.get(kind, contents.illustrations)


def with_parts(
    passages: Iterable[Passage],
    pages_of: Callable[[Passage], Iterable[int]] = attrgetter("numbers"),
) -> Iterator[tuple[Passage, list[Placed]]]:
    """Each with what stands of it on those of its pages. One that has just gone is left out."""
    for document_id, of_document in groupby(passages, attrgetter("document_id")):
        for some in in_batches(of_document, PAGES_AT_ONCE):
            numbers = {number for passage in some for number in pages_of(passage)}
            rows = PageContents.objects.filter(document=document_id, number__in=numbers)
            by_number = {row.number: row for row in rows}
            for passage in some:
                parts = [_placed(passage, by_number.get(number)) for number in pages_of(passage)]
                if all(parts):
                    yield passage, list(filter(None, parts))


def _placed(passage: Passage, row: PageContents | None) -> Placed | None:
    if row is None:
        return None
    there = parts_in(row.current, passage.kind)[passage.position_on(row.number) - 1 :]
    return Placed(row.pk, row.number, there[0]) if there else None


def joined(parts: list) -> Part:
    if len(parts) == 1:
        return parts[0]
    return notes.join(parts) if isinstance(parts[0], Note) else grids.join(parts)
