"""Where passages, and a search's words in them, are shown."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from django.db.models import F, QuerySet
from django.urls import reverse

from engine.geometry import Box
from engine.pages.contents import Cell, Note, Table
from engine.pages.findings import Kind
from engine.pages.grids.places import place_of
from webapp.contents.current import Placed, with_parts
from webapp.contents.models import Passage, PassageWords
from webapp.contents.scopes import Scope, matching
from webapp.documents.matches import Match, TextScope
from webapp.search.finding import Ids, listed
from webapp.search.marking import marks_in, snippet
from webapp.search.models import PAGE_KEYS
from webapp.search.query import Query

PAGE_KEY = F("passage__document") * PAGE_KEYS + F("number")


def address_of(passage: Passage, on: Placed | None = None, typed: str = "") -> str:
    """Of its part on one page, by default the first."""
    page_id, number = (on.page_id, on.number) if on else (passage.page_id, passage.number)
    position, sought = passage.position_on(number), {"q": typed} if typed else {}
    if passage.kind == Kind.TABLE:
        where = [passage.collection_id, page_id, position]
        return reverse("contents:table", args=where, query=sought)
    return reverse(
        "documents:detail",
        args=[passage.collection_id, passage.document_id],
        query={"page": number, **sought},
        fragment=f"{passage.kind}-{position}",
    )


def cells_with(table: Table, query: Query) -> list[Cell]:
    return [cell for cell in table.cells if marks_in(cell.text, query)] if query.terms else []


def pages_among(found: QuerySet[PassageWords]) -> dict[int, list[int]]:
    """By passage, in order."""
    numbers = defaultdict(list)
    for passage_id, number in sorted(found.values_list("passage", "number")):
        numbers[passage_id].append(number)
    return numbers


def pages_shown(passage: Passage, wanted: Sequence[int]) -> Sequence[int]:
    """A note is shown whole, but a table may have hundreds of pages."""
    return passage.numbers if passage.kind == Kind.FOOTNOTE else wanted or [passage.number]


def part_with(parts: Sequence[Placed], query: Query) -> Placed:
    """The first of a note's that has most of the words."""

    def words_found(placed: Placed) -> int:
        text = placed.part.text if isinstance(placed.part, Note) else ""
        return len({text[start:end].casefold() for start, end in marks_in(text, query)})

    return max(parts, key=words_found) if query.terms and parts[1:] else parts[0]


@dataclass(frozen=True)
class _Search:
    scope: Scope

    def pages(self, collection_id: int, query: Query) -> Ids:
        keys = matching(collection_id, self.scope, query).values_list(PAGE_KEY, flat=True)
        return np.array(sorted(set(keys)), np.int64)

    def matches(
        self, collection_id: int, keys: Sequence[int], typed: str
    ) -> dict[int, list[Match]]:
        rows = matching(collection_id, self.scope, Query.of(typed)).annotate(key=PAGE_KEY)
        documents = sorted({key // PAGE_KEYS for key in keys})
        rows = rows.filter(listed("passage__document", documents), listed("key", keys))
        wanted = pages_among(rows)
        passages = Passage.objects.filter(listed("pk", list(wanted)))
        found = defaultdict(list)
        for passage, parts in with_parts(passages, lambda one: pages_shown(one, wanted[one.pk])):
            for one in (one for one in parts if one.number in wanted[passage.pk]):
                key = passage.document_id * PAGE_KEYS + one.number
                found[key].append(self._match(passage, parts, one, typed))
        return found

    def _match(self, passage: Passage, parts: list[Placed], on: Placed, typed: str) -> Match:
        query = Query.of(typed)
        on = part_with(parts, query) if self.scope == Scope.FOOTNOTES else on
        boxes: Sequence[Box | None]
        if isinstance(part := on.part, Note):
            text, boxes = passage.text, part.boxes
        elif (
            self.scope != Scope.CAPTIONS
            and isinstance(part, Table)
            and part.grid
            and (cells := cells_with(part, query))
        ):
            rows = {cell.row for cell in cells}
            text = " | ".join(cell.text for cell in part.cells if cell.row in rows)
            boxes = [place_of(part.grid, cell) for cell in cells]
        else:
            text, boxes = part.caption or passage.caption, [part.caption_box]
        pieces, url = snippet(text, marks_in(text, query)), address_of(passage, on, typed)
        return Match(self.scope.value, pieces, on.number, url, list(filter(None, boxes)))


TEXT_SCOPES = {
    scope.value: TextScope(scope.label, _Search(scope).pages, _Search(scope).matches)
    for scope in Scope
}
CORRECTIONS = TEXT_SCOPES.pop(Scope.CORRECTED)
