"""Finds runs of rows that are divided into cells, with no line of prose among them."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median

import numpy as np

from engine.pages.tables.boxes import Region, around
from engine.pages.tables.cells import Sheet, number_rows
from engine.reading.marks import Marks, project, ranked, spans

# Pairs of how many undivided rows a run may cross, and how tall a blank, in glyph heights.
TOLERANCES = ((1, 2.8), (4, 6.0), (30, 13.0))
EVEN_AS_FIGURES = 0.2
# A running head stands no further down than this.
HEAD_PX = 180


@dataclass(frozen=True)
class _Rows:
    """One value for each row of a lane."""

    # The index of its first cell, and of the cell after its last.
    starts: np.ndarray
    ends: np.ndarray
    is_divided: np.ndarray
    is_prose: np.ndarray
    is_indented: np.ndarray
    # In glyph heights.
    blank_above: np.ndarray


def find_runs(sheet: Sheet) -> Iterator[Region]:
    centres = sheet.cells.left + sheet.cells.width // 2
    for left, right in _lanes(sheet):
        in_lane = (centres >= left) & (centres <= right)
        cells = sheet.cells[in_lane]
        if len(cells) >= 4:
            yield from _runs(cells, _read_rows(sheet, in_lane))


def _lanes(sheet: Sheet) -> Iterator[tuple[int, int]]:
    """The whole width, then each column of prose, which leaves out its neighbour and marginalia."""
    cells, prose = sheet.cells, sheet.cells[sheet.is_prose]
    width = int(cells.right.max())
    yield 0, width
    if len(prose) < 3:
        return
    cover = project(prose.left, prose.right, np.ones(len(prose)), width)
    margin = round(2 * sheet.glyph_px)
    for left, right in spans(cover > 0.3 * cover.max()):
        if (cells.left > right).any() or (cells.right < left).any():
            yield left - margin, right + margin


def _read_rows(sheet: Sheet, in_lane: np.ndarray) -> _Rows:
    cells, unevenness, glyph_px = sheet.cells[in_lane], sheet.unevenness[in_lane], sheet.glyph_px
    rows = number_rows(cells, glyph_px)
    starts = np.searchsorted(rows, np.arange(rows[-1] + 1))
    lefts = np.minimum.reduceat(cells.left, starts)
    extents = np.maximum.reduceat(cells.right, starts) - lefts
    covered = np.add.reduceat(cells.width, starts)
    blank = (extents - covered) / glyph_px
    # One wide space is common in justified type, so a row must have more blank than that.
    is_divided = (blank > 1.5) & (covered < 0.86 * extents) | (blank > 8)
    is_divided |= np.logical_or.reduceat(_opens_column(cells, rows, lefts, glyph_px), starts)
    # Close-set figures run together, but are of too even a height to be prose.
    is_even = np.add.reduceat(unevenness * cells.width, starts) / covered < EVEN_AS_FIGURES
    is_divided |= is_even & (covered > 25 * glyph_px)
    is_divided |= np.logical_or.reduceat(sheet.is_striped[in_lane], starts)
    is_indented = lefts > median(lefts[extents > 0.9 * extents.max()].tolist()) + 6 * glyph_px
    is_prose = ~is_divided & ~is_indented & (covered > 0.7 * extents.max())
    blanks = (
        np.minimum.reduceat(cells.top, starts)[1:] - np.maximum.reduceat(cells.bottom, starts)[:-1]
    )
    ends = np.append(starts[1:], len(cells))
    is_divided[0] &= not _is_running_head(cells[: ends[0]], blanks, glyph_px)
    return _Rows(starts, ends, is_divided, is_prose, is_indented, np.append(0, blanks) / glyph_px)


def _is_running_head(first_row: Marks, blanks: np.ndarray, glyph_px: float) -> bool:
    """A title and a page number, with more space under them than there is between rows."""
    if len(blanks) < 2 or len(first_row) > 3 or first_row.top[0] > HEAD_PX:
        return False
    has_number = first_row.width.min() < 4 * glyph_px
    return bool(has_number and blanks[0] > ranked(blanks) + 0.5 * glyph_px)


def _runs(cells: Marks, rows: _Rows) -> Iterator[Region]:
    divided = np.flatnonzero(rows.is_divided)
    if len(divided) < 2:
        return
    runs_on = rows.is_indented & ~rows.is_divided & (rows.blank_above < 1.5)
    steps = divided[1:] - divided[:-1]
    for most_undivided, tallest_blank in TOLERANCES:
        breaks = (rows.is_prose | (rows.blank_above > tallest_blank)).cumsum()[divided]
        continues = (breaks[1:] == breaks[:-1]) & (steps <= most_undivided + 1)
        for first, last in divided[spans(continues)]:
            # The last row's cells may run on for some lines.
            while last + 1 < len(runs_on) and runs_on[last + 1]:
                last += 1
            yield around(cells[rows.starts[first] : rows.ends[last]])


def _opens_column(cells: Marks, rows: np.ndarray, lefts: np.ndarray, glyph_px: float) -> np.ndarray:
    """Whether each cell follows another in its row, and starts where three more cells do."""
    edges, slack = np.sort(cells.left), 0.2 * glyph_px
    in_line = edges.searchsorted(cells.left + slack, "right") - edges.searchsorted(
        cells.left - slack
    )
    return (in_line > 3) & (cells.left > lefts[rows] + 3 * glyph_px)
