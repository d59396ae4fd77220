"""Joins what runs over pages, and keeps the rows by which it is listed and found."""

from collections.abc import Collection, Iterable, Iterator

from engine.packages.names import gaps_in
from engine.pages.contents import Note, Table
from engine.pages.findings import Kind
from engine.pages.joining import Joined, Joiner
from webapp.batching import BATCH, batches
from webapp.contents.current import Part, joined, parts_in
from webapp.contents.models import PageContents, Passage, PassageWords
from webapp.contents.scopes import Scope, words_in
from webapp.documents.models import Page, note_revision

# So many pages to either side show by what step a volume's files are numbered.
NUMBERED_AROUND = 8

Whole = Joined[Part, PageContents]


def relist(document_id: int, numbers: Collection[int]) -> None:
    """After these pages of a locked document have changed."""
    if not numbers:
        return
    note_revision([document_id])
    # What ends just before them may now go on, and what begins just after may go on from them.
    first, last = min(numbers) - 1, max(numbers) + 1
    near = Passage.objects.filter(document=document_id, number__lte=last, last_number__gte=first)
    old = list(near.only("kind", "number", "last_number"))
    ends = [first, last, *(number for one in old for number in (one.number, one.last_number))]
    rows = list(
        PageContents.objects.filter(document=document_id, number__range=(min(ends), max(ends)))
    )
    gaps = after_gaps(document_id, min(ends), max(ends))
    new = [
        (passage, whole)
        for kind in Kind
        for whole in _wholes(rows, kind, gaps)
        if whole.first_page <= last and whole.last_page >= first
        if (passage := _passage(whole, kind))
    ]
    Passage.objects.bulk_create([passage for passage, _ in new], BATCH)
    changed = range(first, last + 1)
    for passage, _ in new:
        _take_over_words(passage, old, changed)
    for batch in batches([one.pk for one in old]):
        Passage.objects.filter(pk__in=batch).only("pk").delete()
    PassageWords.objects.bulk_create([one for pair in new for one in _words(*pair, changed)], BATCH)


def after_gaps(document_id: int, first: int, last: int) -> set[int]:
    """The numbers of those pages, at least, before which a volume lacks files."""
    around = first - NUMBERED_AROUND, last + NUMBERED_AROUND
    pages = Page.objects.filter(document=document_id, number__range=around, index=0)
    numbers = dict(pages.values_list("file_name", "number"))
    return {numbers[gap.path] for gap in gaps_in(numbers, "")}


def _take_over_words(passage: Passage, old: Iterable[Passage], changed: range) -> None:
    """A table may run through a whole book, whose other pages need not be indexed again."""
    if passage.kind == Kind.TABLE and not (
        passage.number in changed and passage.last_number in changed
    ):
        PassageWords.objects.filter(
            passage__in=[one for one in old if one.kind == Kind.TABLE and one.numbers[1:]],
            number__range=(passage.number, passage.last_number),
        ).exclude(number__range=(changed[0], changed[-1])).update(passage=passage)


def _wholes(rows: Iterable[PageContents], kind: Kind, gaps: Collection[int]) -> list[Whole]:
    joiner: Joiner[Whole] = Joiner(Joined)
    return [
        whole
        for row in rows
        for whole in joiner.add(parts_in(row.current, kind), row.number, row, row.number in gaps)
    ]


def _passage(whole: Whole, kind: Kind) -> Passage | None:
    """None if it says nothing."""
    first, thing = whole.origins[0], joined(whole.parts)
    passage = Passage(
        kind=kind,
        page_id=first.pk,
        collection_id=first.collection_id,
        document_id=first.document_id,
        number=first.number,
        position=whole.position,
        last_number=whole.last_page,
    )
    if isinstance(thing, Note):
        passage.marker, passage.text = thing.marker, thing.text
        passage.anchor = thing.anchor.words if thing.anchor else ""
    else:
        passage.caption = thing.caption
    if isinstance(thing, Table) and thing.cells:
        passage.row_count = max(cell.row + cell.row_span for cell in thing.cells)
        passage.column_count = max(cell.column + cell.column_span for cell in thing.cells)
        passage.is_corrected = any(map(_is_corrected, whole.origins, whole.parts))
    return passage if passage.text or passage.caption or passage.row_count else None


def _is_corrected(row: PageContents, part: Part) -> bool:
    return bool(row.corrected) and part not in row.as_read.tables


def _words(passage: Passage, whole: Whole, changed: range) -> Iterator[PassageWords]:
    caption = passage.caption if passage.number in changed else ""
    found = [
        (passage.number, words_in(Scope.FOOTNOTES, [passage.text])),
        (passage.number, words_in(Scope.CAPTIONS, [caption])),
    ]
    for row, part in zip(whole.origins, whole.parts, strict=True):
        if isinstance(part, Table) and row.number in changed:
            cells = [cell.text for cell in part.cells]
            found.append((row.number, words_in(Scope.TABLES, cells)))
            if _is_corrected(row, part):
                found.append((row.number, words_in(Scope.CORRECTED, [part.caption, *cells])))
    return (PassageWords(passage=passage, number=n, words=words) for n, words in found if words)
