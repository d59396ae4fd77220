"""Proposes the regions that might be tables: grids, stacks of rules and runs of divided rows."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from engine.pages.tables.boxes import Region, areas, around, overlaps, shared_areas, spans
from engine.pages.tables.cells import Sheet
from engine.pages.tables.runs import find_runs

# These two bound the work on a page of noise or hatching.
MOST_REGIONS = 24
MOST_RULES = 200
SAME_REGION = 0.9


def propose(sheet: Sheet) -> np.ndarray:
    """One region a row, without near repeats."""
    regions = np.array(
        [*chain(_grids(sheet), _stacks_of_rules(sheet), find_runs(sheet))], int
    ).reshape(-1, 4)
    sizes = regions[:, 2:] - regions[:, :2]
    large = np.flatnonzero((sizes > (8 * sheet.glyph_px, 2 * sheet.glyph_px)).all(axis=1))
    regions = regions[large[np.argsort(-areas(regions[large]), kind="stable")]]
    regions = regions[: 4 * MOST_REGIONS]
    is_repeat = np.tril(overlaps(regions, regions) > SAME_REGION, -1).any(axis=1)
    return regions[~is_repeat][:MOST_REGIONS]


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


def _groups(linked: np.ndarray) -> list[np.ndarray]:
    """The connected groups of a small graph."""
    group = np.arange(len(linked))
    while not np.array_equal(group, lowest := np.where(linked, group, len(group)).min(axis=1)):
        group = lowest[lowest]
    return [np.flatnonzero(group == number) for number in np.unique(group)]
