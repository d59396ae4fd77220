"""Joins what runs over pages, and keeps the rows by which it is listed and found."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from django.db.models import Max, Min

from engine.pages import grids, notes
from engine.pages.contents import Note, Table
from engine.pages.findings import Kind
from webapp.batching import BATCH
from webapp.contents.current import Part, joined, parts_in
from webapp.contents.models import PageContents, Passage, PassageWords
from webapp.contents.scopes import Scope, words_in


@dataclass
class _Whole:
    kind: Kind
    position: int
    # One of each for each of its pages.
    rows: list[PageContents]
    parts: list[Part]


def relist(document_id: int, numbers: Collection[int]) -> None:
    """After these pages of a locked document have changed."""
    if not numbers:
        return
    # What ends just before them may now go on, and what begins just after may go on from them.
    first, last = min(numbers) - 1, max(numbers) + 1
    old = Passage.objects.filter(document=document_id, number__lte=last, last_number__gte=first)
    reach = old.aggregate(start=Min("number", default=first), end=Max("last_number", default=last))
    old.only("pk").delete()
    span = min(first, reach["start"]), max(last, reach["end"])
    rows = list(PageContents.objects.filter(document=document_id, number__range=span))
    wholes = [
        whole
        for kind in Kind
        for whole in _wholes(rows, kind)
        if whole.rows[0].number <= last and whole.rows[-1].number >= first
    ]
    new = [(passage, whole) for whole in wholes if (passage := _passage(whole))]
    Passage.objects.bulk_create([passage for passage, _ in new], BATCH)
    PassageWords.objects.bulk_create([one for pair in new for one in _words(*pair)], BATCH)


def _wholes(rows: Iterable[PageContents], kind: Kind) -> list[_Whole]:
    wholes: list[_Whole] = []
    for row in rows:
        for position, part in enumerate(parts_in(row.current, kind), 1):
            follows = wholes and wholes[-1].rows[-1].number == row.number - 1
            if follows and _continues(wholes[-1].parts[-1], part):
                wholes[-1].rows.append(row)
                wholes[-1].parts.append(part)
            else:
                wholes.append(_Whole(kind, position, [row], [part]))
    return wholes


def _continues(earlier: Part, later: Part) -> bool:
    if isinstance(earlier, Note) and isinstance(later, Note):
        return notes.continues(earlier, later)
    if isinstance(earlier, Table) and isinstance(later, Table):
        return bool(earlier.cells and later.cells) and grids.continues(earlier, later)
    return False


def _passage(whole: _Whole) -> Passage | None:
    """None if it says nothing."""
    first, thing = whole.rows[0], joined(whole.parts)
    passage = Passage(
        kind=whole.kind,
        page_id=first.pk,
        collection_id=first.collection_id,
        document_id=first.document_id,
        number=first.number,
        position=whole.position,
        last_number=whole.rows[-1].number,
    )
    if isinstance(thing, Note):
        passage.marker, passage.text = thing.marker, thing.text
        passage.anchor = thing.anchor.words if thing.anchor else ""
    else:
        passage.caption = thing.caption
    if isinstance(thing, Table) and thing.cells:
        passage.row_count = max(cell.row + cell.row_span for cell in thing.cells)
        passage.column_count = max(cell.column + cell.column_span for cell in thing.cells)
        passage.is_corrected = any(
            row.corrected and part not in row.as_read.tables
            for row, part in zip(whole.rows, whole.parts, strict=True)
        )
    return passage if passage.text or passage.caption or passage.row_count else None


def _words(passage: Passage, whole: _Whole) -> Iterator[PassageWords]:
    found = [
        (passage.number, words_in(Scope.FOOTNOTES, [passage.text])),
        (passage.number, words_in(Scope.CAPTIONS, [passage.caption])),
        *(
            (row.number, words_in(Scope.TABLES, [cell.text for cell in part.cells]))
            for row, part in zip(whole.rows, whole.parts, strict=True)
            if isinstance(part, Table)
        ),
    ]
    return (PassageWords(passage=passage, number=n, words=words) for n, words in found if words)
