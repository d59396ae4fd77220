"""A document as it reads: paragraphs with their notes, and tables and illustrations among them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from engine.geometry import Box
from engine.pages import notes
from engine.pages.contents import Illustration, Note, Table
from engine.pages.notes.columns import Column, ends_sentence
from engine.pages.notes.rows import Piece, Row, parted_by, pieces_of, rows_in_order, upright_turn
from engine.pages.writers.sheets import TableSheet
from engine.pages.writers.wholes import ReadPage, Whole, Work, wholes_by_page
from engine.text.hyphens import Spelling
from engine.text.layer import turned

# Holds a call's place while lines are joined. Unicode keeps it for such uses.
CALL = "\ufdd0"
# Sizes further apart than this ratio are those of a heading and its text.
SAME_SIZE = 1.12
NO_TEXT = "This page has no text."
PROVENANCE = (
    "Pressmark found and read the notes, tables and captions by machine. Nobody has checked them "
    "or the text, except where a correction is named."
)


class Footnote(NamedTuple):
    # Unique in its document, and fit for a label or an XML id.
    name: str
    note: Note


class Paragraph(NamedTuple):
    # Its text, cut where a note is called.
    parts: list[str | Footnote]


Block = Paragraph | TableSheet | Illustration


class FlowPage(NamedTuple):
    number: int
    blocks: list[Block]
    # Those of the notes that begin here that nothing in a paragraph calls.
    uncalled: list[Footnote]
    notice: str


def flow_of(work: Work, pages: Iterable[ReadPage]) -> Iterator[FlowPage]:
    """A note or table that runs over pages stands whole on the first of them."""
    for page, own_notes, tables in wholes_by_page(work, pages):
        footnotes = [
            Footnote(f"p{one.first_page}-{one.position}", notes.join(one.parts))
            for one in own_notes
        ]
        blocks = _blocks(page, footnotes, tables)
        paragraphs = (block for block in blocks if isinstance(block, Paragraph))
        called = {
            part.name for one in paragraphs for part in one.parts if isinstance(part, Footnote)
        }
        uncalled = [one for one in footnotes if one.name not in called]
        yield FlowPage(page.number, blocks, uncalled, page.notice or NO_TEXT * page.layer.is_empty)


def _blocks(
    page: ReadPage, footnotes: Sequence[Footnote], tables: Sequence[Whole[Table]]
) -> list[Block]:
    turn = upright_turn(page.layer)
    rows = rows_in_order(_body(page, turn))
    insets: list[tuple[Box, Block]] = [
        *((one.parts[0].box, sheet) for one in tables if (sheet := TableSheet(one)).cells),
        *((one.box, one) for one in page.contents.illustrations),
    ]
    # By the row before which each stands.
    before: dict[int, list[Block]] = {}
    for box, inset in sorted(insets, key=lambda pair: turned(pair[0], turn).y0):
        before.setdefault(_place_among(rows, turned(box, turn)), []).append(inset)
    starts = sorted({0, *_paragraph_starts(rows), *before, len(rows)})
    calls = {(at.line, at.start): one for one in footnotes if (at := one.note.anchor)}
    spelling = Spelling(page.layer.text)
    blocks: list[Block] = []
    for start, end in pairwise(starts):
        blocks += [*before.get(start, ()), _paragraph(rows[start:end], calls, spelling)]
    return [*blocks, *before.get(len(rows), ())]


def _body(page: ReadPage, turn: int) -> list[Piece]:
    """All that no note, table or caption has taken. The words in a picture stay."""
    contents, pieces = page.contents, pieces_of(page.layer, turn)
    tables = [table for table in contents.tables if table.cells]
    taken = [
        *(box for note in contents.notes for box in note.boxes),
        *(table.box for table in tables),
        *(one.caption_box for one in (*tables, *contents.illustrations) if one.caption_box),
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


def _is_bold(row: Row) -> bool:
    return all(span.bold for one in row.pieces for span in one.line.spans if span.text.strip())


def _opens(row: Row, last: Row, near: Sequence[Row], pitch: float) -> bool:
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


def _paragraph(
    rows: Sequence[Row], calls: dict[tuple[int, int], Footnote], spelling: Spelling
) -> Paragraph:
    called, lines = [], []
    for row in rows:
        characters, marker = [], range(0)
        for character, place in zip(row.text, row.places, strict=True):
            if place and (one := calls.get((place[0].index, place[1]))) and one.note.anchor:
                called.append(one)
                characters.append(CALL)
                marker = range(place[1], one.note.anchor.end)
            if not (place and place[1] in marker):
                characters.append(character.replace(CALL, "\ufffd"))
            if not (place and place[1] + 1 in marker):
                marker = range(0)
        lines.append("".join(characters))
    first, *others = re.split(f" ?{CALL}", spelling.running_text(lines))
    return Paragraph([first, *(part for pair in zip(called, others, strict=True) for part in pair)])
