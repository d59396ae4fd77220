"""Fits a block's box to a PDF's type, so that it holds every note whole and no running footer."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from engine.geometry import Box
from engine.pages.footnotes.text_layer import TypeLine, usual_size

# White between two rows, in heights of a row: within a paragraph, and at most between two notes.
CLOSE, DOUBLE_SPACED, FURTHEST = 0.55, 1.3, 3
# Sizes that differ by a smaller share are one size.
SIZE_TOLERANCE = 0.12
# Markers hang this far into the margin, as a share of the page's width.
HANGING = 0.04
# The first line of a paragraph of several is at least this share of its column.
FULL_LINE = 0.8
FOLIO = re.compile(r"[-–—\s\[(]*(\d{1,4}|[ivxlc]{1,6})[-–—\s\]]*")
SENTENCE_END = tuple('.!?)]”’"。')


class _Row(NamedTuple):
    """Lines that stand side by side, from left to right."""

    lines: Sequence[TypeLine]
    box: Box
    size_pt: float
    is_folio: bool


def fit_to_type(lines: Sequence[TypeLine], block: Box, column: Box) -> Box:
    """The picture shows where notes begin. It loses pale links, and cannot read a marker."""
    foot = Box(column.x0 - HANGING, block.y0, column.x1, 1)
    below = (line for line in lines if line.middle >= block.y0)
    called = {marker for line in lines for marker in line.markers if line.middle < block.y0}
    rows = _rows([line for line in below if foot.holds(line.box) or _crosses(line.box, block)])
    if not rows or rows[0].box.y0 > block.y1:
        return block
    fitted = Box.around(row.box for row in rows[: _count_notes_rows(rows, called, block, column)])
    # Type that is partly drawn as outlines or pictures must not shrink the box.
    return fitted if fitted.y0 - block.y0 < rows[0].box.height else block


def _crosses(line: Box, block: Box) -> bool:
    """As one does that begins in the block, and ends in a link too pale to be seen."""
    return block.x0 <= line.x0 <= block.x1 and block.y0 <= (line.y0 + line.y1) / 2 <= block.y1


def _rows(lines: Sequence[TypeLine]) -> list[_Row]:
    rows: list[list[TypeLine]] = []
    for line in sorted(lines, key=lambda line: line.middle):
        if rows and (line.middle < rows[-1][0].box.y1 or line.box.y0 < rows[-1][0].middle):
            rows[-1].append(line)
        else:
            rows.append([line])
    return [_row_of(tuple(row)) for row in rows]


# A page's rival blocks share most of their rows.
@lru_cache(maxsize=256)
def _row_of(level: tuple[TypeLine, ...]) -> _Row:
    lines = sorted(level, key=lambda line: line.box.x0)
    is_folio = bool(FOLIO.fullmatch("".join(line.text for line in lines)))
    return _Row(lines, Box.around(line.box for line in lines), usual_size(lines), is_folio)


def _count_notes_rows(rows: Sequence[_Row], called: set[str], block: Box, column: Box) -> int:
    """Up to the end of the last paragraph that opens a note, or that plainly goes on with one."""
    count, expected = 0, set(called)
    for start, end in pairwise(_paragraph_edges(rows, column)):
        first = rows[start]
        if start and (_gap(rows[start - 1], first) > FURTHEST or first.is_folio):
            break
        opener = first.lines[0]
        opens_note = opener.opens_raised or opener.opening in expected
        is_prose = end - start > 1 and first.box.width > FULL_LINE * column.width
        is_same_size = abs(first.size_pt / rows[0].size_pt - 1) < SIZE_TOLERANCE
        if not start or (is_same_size and (opens_note or (is_prose and block.holds(first.box)))):
            count = end
        openings = (row.lines[0].opening for row in rows[start:end])
        expected |= {str(int(marker) + 1) for marker in openings if marker.isdecimal()}
    return count


def _paragraph_edges(rows: Sequence[_Row], column: Box) -> list[int]:
    edges = [0]
    for place, (upper, lower) in enumerate(pairwise(rows), start=1):
        # Notes may be double-spaced, and then a full row is followed by the rest of its sentence.
        is_full = upper.box.width > FULL_LINE * column.width
        runs_on = is_full and not upper.lines[-1].text.endswith(SENTENCE_END)
        widest = DOUBLE_SPACED if runs_on and lower.size_pt == upper.size_pt else CLOSE
        if lower.is_folio or _gap(upper, lower) > widest:
            edges.append(place)
    return [*edges, len(rows)]


def _gap(upper: _Row, lower: _Row) -> float:
    return (lower.box.y0 - upper.box.y1) / max(min(upper.box.height, lower.box.height), 1e-4)
