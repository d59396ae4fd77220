"""Joins the parts of a table that runs over several pages."""

from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz.fuzz import ratio

from engine.pages.captions import CONTINUED, Subject, number_of, part_of
from engine.pages.contents import Cell, Table
from engine.pages.grids.words import is_figure
from engine.text.layer import turned

# A repeated heading may differ by this much, out of 100, where OCR read it.
LEAST_LIKENESS = 85
# In fractions of the page: a table breaks off below the first, and resumes above the second.
FOOT, HEAD = 0.75, 0.22
# In fractions of a table's width.
COLUMN_DRIFT = 0.06


def continues(earlier: Table, later: Table) -> bool:
    """Whether the first table of a page carries on the last of the page before."""
    if not (earlier.cells and later.cells) or _width(earlier) != _width(later):
        return False
    number, later_number = (number_of(one.caption, Subject.TABLE) for one in (earlier, later))
    if number and later_number and number != later_number:
        return False
    if len({part_of(one.caption, Subject.TABLE) for one in (earlier, later)} - {""}) > 1:
        return False
    # Under one caption, a second page may also hold further columns of the same rows.
    if earlier.header_rows and later.header_rows and not _repeated_rows(earlier, later):
        return False
    if CONTINUED.search(later.caption) or (number and number == later_number):
        return True
    if later.caption and not _is_alike(earlier.caption, later.caption):
        return False
    if not (earlier.grid and later.grid) or earlier.grid.turn != later.grid.turn:
        return False
    turn = later.grid.turn
    if turned(earlier.box, turn).y1 < FOOT or turned(later.box, turn).y0 > HEAD:
        return False
    return bool(_repeated_rows(earlier, later)) or _has_same_columns(earlier, later)


def join(parts: Sequence[Table]) -> Table:
    """One table without the repeated headers. Its box, grid and caption are the first part's."""
    first, *others = parts
    cells = list(first.cells)
    height = _height(first)
    for part in others:
        dropped = _repeated_rows(first, part)
        for cell in part.cells:
            top, end = max(cell.row, dropped), cell.row + cell.row_span
            if top < end:
                cells.append(replace(cell, row=height + top - dropped, row_span=end - top))
        height += _height(part) - dropped
    return replace(first, cells=tuple(cells))


def _height(table: Table) -> int:
    return max((cell.row + cell.row_span for cell in table.cells), default=0)


def _width(table: Table) -> int:
    return max(cell.column + cell.column_span for cell in table.cells)


def _repeated_rows(first: Table, later: Table) -> int:
    """How many rows at the top of the later part repeat the header."""
    for count in dict.fromkeys((first.header_rows, later.header_rows, 1)):
        above, below = ([c for c in one.cells if c.row < count] for one in (first, later))
        texts = [" ".join(cell.text for cell in cells) for cells in (above, below)]
        if not above or not below:
            continue
        # Rows that nothing marks as a header may be data, so they must be the very same words.
        if count > max(first.header_rows, later.header_rows):
            if texts[0] == texts[1] and not any(is_figure(cell.text) for cell in above):
                return count
        elif _is_alike(*texts):
            return count
    return 0


def _is_alike(one: str, other: str) -> bool:
    """Headings that differ in a figure, such as a year, are different headings."""
    figures, other_figures = (list(filter(str.isdigit, text)) for text in (one, other))
    return figures == other_figures and ratio(one.casefold(), other.casefold()) >= LEAST_LIKENESS


def _has_same_columns(earlier: Table, later: Table) -> bool:
    """In their places, and in which of them hold figures."""
    assert earlier.grid
    assert later.grid
    # Facing pages have different margins.
    one, other = (
        [edge - edges[0] for edge in edges]
        for edges in (earlier.grid.column_edges, later.grid.column_edges)
    )
    if len(one) != len(other):
        return False
    drift = max(abs(a - b) for a, b in zip(one, other, strict=True))
    return drift <= COLUMN_DRIFT * one[-1] and _figure_columns(earlier) == _figure_columns(later)


def _figure_columns(table: Table) -> set[int]:
    body: list[Cell] = [cell for cell in table.cells if cell.row >= table.header_rows]
    votes = dict.fromkeys((cell.column for cell in body), 0)
    for cell in body:
        votes[cell.column] += 1 if is_figure(cell.text) else -1
    return {column for column, vote in votes.items() if vote > 0}
