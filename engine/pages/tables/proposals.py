"""Proposes the regions that might be tables: by their rules, divided rows and gutters."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from engine.pages.tables.boxes import (
    Region,
    areas,
    around,
    connected_groups,
    overlaps,
    shared_areas,
)
from engine.pages.tables.cells import Sheet
from engine.pages.tables.gutters import Gutter, regions_about
from engine.pages.tables.runs import find_runs
from engine.reading.marks import spans

# These two bound the work on a page of noise or hatching.
MOST_REGIONS = 32
MOST_RULES = 200
SAME_REGION = 0.9
# In glyph heights.
STUB_REACH = 6
# Without rules, so many of a region's cells, and this share of them, must be striped or stand
# before a gutter.
FEWEST_GAPS, LEAST_PARTED = 3, 0.12


def propose(sheet: Sheet, gutters: list[Gutter], tinted: Sheet | None = None) -> np.ndarray:
    """One region a row, without near repeats. `tinted` has the edges of tints for its rules."""
    is_in_column = sheet.is_striped.copy()
    for gutter in gutters:
        is_in_column[gutter.gaps.before] = True
    found: list[Iterable[Region]] = []
    if np.count_nonzero(is_in_column) >= FEWEST_GAPS:
        unruled = chain(find_runs(sheet), regions_about(sheet, gutters))
        found.append(one for one in unruled if _is_parted(is_in_column[sheet.inside(one)]))
    for ruled in filter(None, (sheet, tinted)):
        found += _grids(ruled), _stacks_of_rules(ruled)
    regions = np.array([*chain(*found)], int).reshape(-1, 4)
    if not len(regions):
        return regions
    sizes = regions[:, 2:] - regions[:, :2]
    large = np.flatnonzero((sizes > (8 * sheet.glyph_px, 2 * sheet.glyph_px)).all(axis=1))
    regions = regions[large[np.argsort(-areas(regions[large]), kind="stable")]]
    regions = regions[: 4 * MOST_REGIONS]
    is_repeat = np.tril(overlaps(regions, regions) > SAME_REGION, -1).any(axis=1)
    return regions[~is_repeat][:MOST_REGIONS]


def _is_parted(is_in_column: np.ndarray) -> bool:
    """Most runs are loose lines of prose or specks beside it, and not worth measuring."""
    return int(is_in_column.sum()) >= max(FEWEST_GAPS, LEAST_PARTED * len(is_in_column))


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
    for members in connected_groups(linked):
        if len(members) > 1:
            grid = *boxes[members, :2].min(axis=0), *boxes[members, 2:].max(axis=0)
            yield grid
            yield from _with_stub(sheet, grid)


def _with_stub(sheet: Sheet, grid: Region) -> Iterator[Region]:
    """The names of the rows may stand outside the rules."""
    left, top, right, bottom = grid
    beside = sheet.inside((0, top, left, bottom))
    if np.count_nonzero(beside) >= FEWEST_GAPS and sheet.is_prose[beside].mean() < 0.3:
        stub = sheet.cells[beside]
        if stub.right.max() > left - STUB_REACH * sheet.glyph_px:
            yield stub.left.min(), top, right, bottom


def _stacks_of_rules(sheet: Sheet) -> Iterator[Region]:
    """Level rules of one length, whole and cut wherever they enclose undivided lines."""
    rules = sheet.level_rules[sheet.level_rules.width > 10 * sheet.glyph_px][:MOST_RULES]
    if len(rules) < 2:
        return
    rules, cells = rules[rules.top.argsort()], sheet.cells
    ends = np.c_[rules.left, rules.right]
    for members in connected_groups(np.abs(ends[:, None] - ends).max(axis=2) < 2 * sheet.glyph_px):
        if len(members) < 2:
            continue
        stack = rules[members]
        left, _, right, _ = whole = around(stack)
        yield whole
        between = cells[(cells.right > left) & (cells.left < right)]
        band = np.searchsorted(stack.top, between.middle)
        counts = np.bincount(band, minlength=len(stack) + 1)[1:-1]
        is_wide = between.width > 0.7 * (right - left)
        wide_counts = np.bincount(band, is_wide, len(stack) + 1)[1:-1]
        is_tall = np.diff(stack.top) > 4 * sheet.glyph_px
        is_break = (wide_counts > 0.25 * counts) | is_tall & (counts < 2)
        for first, last in spans(~is_break):
            yield around(stack[first : last + 1])
