"""Proposes the regions that might be tables: grids, stacks of rules and runs of divided rows."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from engine.pages.marks import Marks, project
from engine.pages.tables.boxes import areas, overlaps, shared_areas
from engine.pages.tables.cells import Sheet, number_rows

# Left, top, right and bottom, in pixels.
Region = tuple[int, int, int, int]

# These two bound the work on a page of noise or hatching.
MOST_REGIONS = 24
MOST_RULES = 200
# Pairs of how many undivided rows a run may cross, and how tall a blank, in glyph heights.
RUN_TOLERANCES = ((1, 2.8), (4, 6.0), (30, 13.0))
SAME_REGION = 0.9
EVEN_AS_FIGURES = 0.2


def propose(sheet: Sheet) -> np.ndarray:
    """One region a row, without near repeats."""
    runs = (run for lane in _lanes(sheet) for run in _runs_of_rows(sheet, *lane))
    regions = np.array([*chain(_grids(sheet), _stacks_of_rules(sheet), runs)], int).reshape(-1, 4)
    sizes = regions[:, 2:] - regions[:, :2]
    large = np.flatnonzero((sizes > (8 * sheet.glyph_px, 2 * sheet.glyph_px)).all(axis=1))
    regions = regions[large[np.argsort(-areas(regions[large]), kind="stable")]]
    regions = regions[: 4 * MOST_REGIONS]
    is_repeat = np.tril(overlaps(regions, regions) > SAME_REGION, -1).any(axis=1)
    return regions[~is_repeat][:MOST_REGIONS]


def spans(flags: np.ndarray) -> np.ndarray:
    """The start and end of each run of true values."""
    padded = np.zeros(len(flags) + 2, bool)
    padded[1:-1] = flags
    return (padded[1:] != padded[:-1]).nonzero()[0].reshape(-1, 2)


def _around(marks: Marks) -> Region:
    return marks.left.min(), marks.top.min(), marks.right.max(), marks.bottom.max()


def _grids(sheet: Sheet) -> Iterator[Region]:
    """Rules that touch, and upright rules that stand side by side."""
    level, upright = sheet.level_rules[:MOST_RULES], sheet.upright_rules[:MOST_RULES]
    if not upright:
        return
    boxes = np.vstack([np.c_[m.left, m.top, m.right, m.bottom] for m in (upright, level)])
    reached = boxes + sheet.glyph_px * np.array([-1, -1, 1, 1])
    linked = shared_areas(reached, reached) > 0
    ends = boxes[: len(upright), 1::2]
    side_by_side = np.abs(ends[:, None] - ends).max(axis=2) < 1.5 * sheet.glyph_px
    linked[: len(upright), : len(upright)] |= side_by_side
    for members in _groups(linked):
        if len(members) > 1:
            yield *boxes[members, :2].min(axis=0), *boxes[members, 2:].max(axis=0)


def _stacks_of_rules(sheet: Sheet) -> Iterator[Region]:
    """Level rules of one length, whole and cut wherever they enclose undivided lines."""
    rules = sheet.level_rules[sheet.level_rules.width > 10 * sheet.glyph_px][:MOST_RULES]
    if len(rules) < 2:
        return
    rules, cells = rules[rules.top.argsort()], sheet.cells
    ends = np.c_[rules.left, rules.right]
    for members in _groups(np.abs(ends[:, None] - ends).max(axis=2) < 2 * sheet.glyph_px):
        if len(members) < 2:
            continue
        stack = rules[members]
        left, _, right, _ = whole = _around(stack)
        yield whole
        between = cells[(cells.right > left) & (cells.left < right)]
        band = np.searchsorted(stack.top, between.middle)
        counts = np.bincount(band, minlength=len(stack) + 1)[1:-1]
        is_wide = between.width > 0.7 * (right - left)
        wide_counts = np.bincount(band, is_wide, len(stack) + 1)[1:-1]
        is_tall = np.diff(stack.top) > 4 * sheet.glyph_px
        is_break = (wide_counts > 0.25 * counts) | is_tall & (counts < 2)
        for first, last in spans(~is_break):
            yield _around(stack[first : last + 1])


def _groups(linked: np.ndarray) -> list[np.ndarray]:
    """The connected groups of a small graph."""
    group = np.arange(len(linked))
    while not np.array_equal(group, lowest := np.where(linked, group, len(group)).min(axis=1)):
        group = lowest[lowest]
    return [np.flatnonzero(group == number) for number in np.unique(group)]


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


def _runs_of_rows(sheet: Sheet, left: int, right: int) -> Iterator[Region]:
    """Rows of several cells that follow one another with no line of prose among them."""
    centres = sheet.cells.left + sheet.cells.width // 2
    in_lane = (centres >= left) & (centres <= right)
    cells = sheet.cells[in_lane]
    if len(cells) < 4:
        return
    rows = number_rows(cells, sheet.glyph_px)
    starts = np.searchsorted(rows, np.arange(rows[-1] + 1))
    ends = np.append(starts[1:], len(cells))
    lefts = np.minimum.reduceat(cells.left, starts)
    extents = np.maximum.reduceat(cells.right, starts) - lefts
    covered = np.add.reduceat(cells.width, starts)
    blank = (extents - covered) / sheet.glyph_px
    # One wide space is common in justified type, so a row must have more blank than that.
    is_divided = (blank > 1.5) & (covered < 0.86 * extents) | (blank > 8)
    is_divided |= np.logical_or.reduceat(_opens_column(cells, rows, lefts, sheet.glyph_px), starts)
    # Close-set figures run together, but are of too even a height to be prose.
    unevenness = np.add.reduceat(sheet.unevenness[in_lane] * cells.width, starts) / covered
    is_divided |= (unevenness < EVEN_AS_FIGURES) & (covered > 25 * sheet.glyph_px)
    is_indented = lefts > np.median(lefts[extents > 0.9 * extents.max()]) + 6 * sheet.glyph_px
    is_prose = ~is_divided & ~is_indented & (covered > 0.7 * extents.max())
    divided = np.flatnonzero(is_divided)
    if len(divided) < 2:
        return
    tops, bottoms = (
        np.minimum.reduceat(cells.top, starts),
        np.maximum.reduceat(cells.bottom, starts),
    )
    blank_above = np.append(0, tops[1:] - bottoms[:-1]) / sheet.glyph_px
    runs_on = is_indented & ~is_divided & (blank_above < 1.5)
    for most_undivided, tallest_blank in RUN_TOLERANCES:
        breaks = np.cumsum(is_prose | (blank_above > tallest_blank))[divided]
        continues = (np.diff(breaks) == 0) & (np.diff(divided) <= most_undivided + 1)
        for first, last in divided[spans(continues)]:
            # The last row's cells may run on for some lines.
            while last + 1 < len(starts) and runs_on[last + 1]:
                last += 1
            yield _around(cells[starts[first] : ends[last]])


def _opens_column(cells: Marks, rows: np.ndarray, lefts: np.ndarray, glyph_px: float) -> np.ndarray:
    """Whether each cell follows another in its row, and starts where three more cells do."""
    edges, slack = np.sort(cells.left), 0.2 * glyph_px
    in_line = edges.searchsorted(cells.left + slack, "right") - edges.searchsorted(
        cells.left - slack
    )
    return (in_line > 3) & (cells.left > lefts[rows] + 3 * glyph_px)
