"""A document as it reads: paragraphs with their notes, and tables and illustrations among them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from engine.geometry import Box
from engine.pages import notes
from engine.pages.contents import Illustration, Note, Table
from engine.pages.notes.columns import Column, ends_sentence
from engine.pages.notes.rows import (
    LONGEST_MARKER,
    Piece,
    Row,
    parted_by,
    pieces_of,
    rows_in_order,
    upright_turn,
)
from engine.pages.writers.furniture import without_furniture
from engine.pages.writers.sheets import TableSheet
from engine.pages.writers.wholes import PageWholes, ReadPage, Whole, Work, wholes_by_page
from engine.text.hyphens import Spelling
from engine.text.layer import turned

# Holds a call's place while lines are joined. Unicode keeps it for such uses.
CALL = "\ufdd0"
# Sizes further apart than this ratio are those of a heading and its text.
SAME_SIZE = 1.12
# A paragraph is held in memory over no more.
MOST_PAGES = 20
# In characters: more than a heading or the item of a list has.
LEAST_PROSE = 120
NO_TEXT = "This page has no text."
PROVENANCE = (
    "Pressmark found and read the notes, tables and captions by machine. Nobody has checked them "
    "or the text, except where a correction is named."
)


class Footnote(NamedTuple):
    # Unique in its document, and fit for a label or an XML id.
    name: str
    note: Note


class PageStart(NamedTuple):
    number: int
    # Its running head and foot, and its printed number.
    furniture: list[str]


class Paragraph(NamedTuple):
    # Its text, cut where a note is called or a page starts.
    parts: list[str | Footnote | PageStart]


Block = Paragraph | TableSheet | Illustration
# By the line and place of the character after which they stand.
Calls = dict[tuple[int, int], list[Footnote]]


class FlowPage(NamedTuple):
    # None if that stands within the last paragraph of the page before.
    start: PageStart | None
    number: int
    blocks: list[Block]
    # Those of the notes that begin here that nothing in a paragraph calls.
    uncalled: list[Footnote]
    notice: str


def flow_of(work: Work, pages: Iterable[ReadPage]) -> Iterator[FlowPage]:
    """A paragraph, note or table that runs over pages stands whole on the first of them."""
    held: list[FlowPage] = []
    bodies = ((one, rows_in_order(_body(one[0]))) for one in wholes_by_page(work, pages))
    for wholes, rows, furniture in without_furniture(bodies):
        page = _flow_page(wholes, rows, furniture)
        if (
            held
            and not wholes[0].follows_gap
            and _runs_on(held, page, Spelling(wholes[0].layer.text))
        ):
            page = page._replace(start=None, blocks=page.blocks[1:])
        if page.start or page.blocks or len(held) == MOST_PAGES:
            yield from held
            held.clear()
        held.append(page)
    yield from held


def _flow_page(wholes: PageWholes, rows: Sequence[Row], furniture: list[str]) -> FlowPage:
    page, own_notes, tables = wholes
    footnotes = [
        Footnote(f"p{one.first_page}-{one.position}", notes.join(one.parts)) for one in own_notes
    ]
    blocks = _blocks(page, rows, footnotes, tables)
    paragraphs = (block for block in blocks if isinstance(block, Paragraph))
    called = {part.name for one in paragraphs for part in one.parts if isinstance(part, Footnote)}
    uncalled = [one for one in footnotes if one.name not in called]
    notice = page.notice or NO_TEXT * page.layer.is_empty
    return FlowPage(PageStart(page.number, furniture), page.number, blocks, uncalled, notice)


def _runs_on(held: Sequence[FlowPage], page: FlowPage, spelling: Spelling) -> bool:
    """If its first paragraph carries on the last of those held, that is given all of it."""
    earlier, later = held[0].blocks[-1:], page.blocks[:1]
    match earlier, later, page.start:
        case [Paragraph([*_, str(end)] as parts)], [Paragraph([str(start), *rest])], PageStart():
            if not _is_cut(end, start) or page.notice or page.number != held[-1].number + 1:
                return False
            # A broken word is finished on its first page.
            word, space, others = start.partition(" ")
            joined = spelling.running_text([end, word])
            if joined.endswith(f" {word}") and joined.startswith(end.strip()):
                parts[-1:] = [f"{end} ", page.start, start, *rest]
            else:
                parts[-1:] = [" " * end.startswith(" ") + joined + space, page.start, others, *rest]
            return True
    return False


def _is_cut(end: str, start: str) -> bool:
    if not end.strip() or ends_sentence(end):
        return False
    # A name or a German noun may come next, but so may a heading after a list.
    is_prose = len(start) > LEAST_PROSE and (end[-1].islower() or end[-1] in ",-")
    return start[:1].islower() or is_prose


def _blocks(
    page: ReadPage,
    rows: Sequence[Row],
    footnotes: Sequence[Footnote],
    tables: Sequence[Whole[Table]],
) -> list[Block]:
    turn = upright_turn(page.layer)
    insets: list[tuple[Box, Block]] = [
        *((one.parts[0].box, sheet) for one in tables if (sheet := TableSheet(one)).cells),
        *((one.box, one) for one in page.contents.illustrations),
    ]
    # By the row before which each stands.
    before: dict[int, list[Block]] = {}
    for box, inset in sorted(insets, key=lambda pair: turned(pair[0], turn).y0):
        before.setdefault(_place_among(rows, turned(box, turn)), []).append(inset)
    starts = sorted({0, *_paragraph_starts(rows), *before, len(rows)})
    calls: Calls = defaultdict(list)
    for one in footnotes:
        if at := one.note.anchor:
            # One that OCR dropped follows the character before its place.
            calls[at.line, at.end - 1].append(one)
    spelling = Spelling(page.layer.text)
    blocks: list[Block] = []
    for start, end in pairwise(starts):
        blocks += [*before.get(start, ()), _paragraph(rows[start:end], calls, spelling)]
    return [*blocks, *before.get(len(rows), ())]


def _body(page: ReadPage) -> list[Piece]:
    """All that no note, table or caption has taken. The words in a picture stay."""
    turn = upright_turn(page.layer)
    contents, pieces = page.contents, pieces_of(page.layer, turn)
    tables = [table for table in contents.tables if table.cells]
    captioned: list[Table | Illustration] = [*tables, *contents.illustrations]
    taken = [
        *(box for note in contents.notes for box in note.boxes),
        *(table.box for table in tables),
        *(one.caption_box for one in captioned if one.caption_box),
    ]
    for box in taken:
        _, pieces = parted_by(turned(box, turn), pieces)
    return pieces


def _place_among(rows: Sequence[Row], box: Box) -> int:
    """After the nearest row above it in its column, or else before the nearest below."""
    beside = [
        (at, row.box) for at, row in enumerate(rows) if row.box.x0 < box.x1 and box.x0 < row.box.x1
    ]
    if above := [(own.y1, at + 1) for at, own in beside if own.y0 < box.y0]:
        return max(above)[1]
    return min(((own.y0, at) for at, own in beside), default=(0, len(rows)))[1]


def _paragraph_starts(rows: Sequence[Row]) -> Iterator[int]:
    steps = [b.box.y1 - a.box.y1 for a, b in pairwise(rows) if _is_under(b, a)]
    pitch = median(steps) if steps else 0
    for at in range(1, len(rows)):
        if _opens(rows[at], rows[at - 1], rows[max(at - 3, 0) : at + 2], pitch):
            yield at


def _is_under(row: Row, above: Row) -> bool:
    return row.box.y1 > above.box.y1 and row.box.x0 < above.box.x1 and above.box.x0 < row.box.x1


def _is_level(row: Row, other: Row) -> bool:
    return other.box.y0 < (row.box.y0 + row.box.y1) / 2 < other.box.y1


def _is_bold(row: Row) -> bool:
    return all(span.bold for one in row.pieces for span in one.line.spans if span.text.strip())


def _opens(row: Row, last: Row, near: Sequence[Row], pitch: float) -> bool:
    # A paragraph's number or bullet may hang far from it.
    if len(last.text) <= LONGEST_MARKER and _is_level(row, last):
        return False
    sizes = sorted((row.size_pt, last.size_pt))
    if sizes[1] > SAME_SIZE * sizes[0] or (
        _is_bold(row) != _is_bold(last) and row.text[0].isupper()
    ):
        return True
    if not _is_under(row, last):
        # It may be the top of the next column.
        return not row.text[0].islower() or ends_sentence(last.text)
    if row.box.y1 - last.box.y1 > pitch + last.box.height / 2:
        return True
    if row.text[0].islower():
        return False
    column = Column(
        [one for one in near if one in (row, last) or _is_under(row, one) or _is_under(one, row)]
    )
    at = column.rows.index(last)
    return not column.is_full(at) or (
        ends_sentence(last.text) and column.indent_from(at + 1, at) > 0.8
    )


def _paragraph(rows: Sequence[Row], calls: Calls, spelling: Spelling) -> Paragraph:
    anchors = [one.note.anchor for own in calls.values() for one in own if one.note.anchor]
    markers = {(one.line, at) for one in anchors for at in range(one.start, one.end)}
    called, lines = [], []
    for row in rows:
        characters = []
        for character, place in zip(row.text, row.places, strict=True):
            at = (place[0].index, place[1]) if place else (-1, -1)
            if at not in markers:
                characters.append(character.replace(CALL, "\ufffd"))
            for one in calls.get(at, ()):
                called.append(one)
                characters.append(CALL)
        lines.append("".join(characters))
    first, *others = re.split(f" ?{CALL}", spelling.running_text(lines))
    return Paragraph([first, *(part for pair in zip(called, others, strict=True) for part in pair)])
