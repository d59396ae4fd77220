"""Measures how each region stands out from the text, and whether it holds one whole table."""

from collections.abc import Sequence

import numpy as np

from engine.pages.tables.layout import FAR
from engine.pages.tables.proposed import Chosen, Measures, Owned, Proposed
from engine.reading.marks import Marks, spans

# In glyph heights: how far beyond a region its table is sought.
REACH = 5


def measure_display(regions: Proposed) -> Measures:
    return _against_prose(regions) | _going_on(regions) | _breaks(regions) | _drawing(regions)


def _against_prose(regions: Proposed) -> Measures:
    """A small table is set in from both margins, and often in smaller type."""
    sheet, (left, _, right, _) = regions.sheet, regions.edges
    cells, glyph_px = sheet.cells, sheet.glyph_px
    text = Chosen(
        sheet.is_prose & ~regions.inside.mask & (cells.right > left) & (cells.left < right)
    )
    has_text = text.count > 1
    before = np.where(has_text, left[:, 0] - text.ranked(cells.left, 0.2), 0) / glyph_px
    after = np.where(has_text, text.ranked(cells.right, 0.8) - right[:, 0], 0) / glyph_px
    return {
        "inset_left": before,
        "inset_right": after,
        "inset": np.minimum(before, after),
        "outset": -np.minimum(before, after),
        "off_centre": abs(before - after),
        "size_to_prose": has_text
        * regions.inside.ranked(sheet.type_px)
        / text.ranked(sheet.type_px),
        "prose_lines": has_text * text.count,
    }


def _going_on(regions: Proposed) -> Measures:
    """Rows or rules that go on beyond a region tell of a part of a table."""
    sheet, inside, (left, top, right, bottom) = regions.sheet, regions.inside, regions.edges
    cells, glyph_px, middle = sheet.cells, sheet.glyph_px, sheet.cells.middle
    is_near = (cells.right > left) & (cells.left < right)
    is_above = is_near & (middle < top) & (middle > top - REACH * glyph_px)
    is_below = is_near & (middle > bottom) & (middle < bottom + REACH * glyph_px)
    is_inner = inside.mask & (cells.left > left + 3 * glyph_px)
    in_columns = is_above | is_below
    for flags, inner in zip(in_columns, is_inner, strict=True):
        if len(near := flags.nonzero()[0]):
            flags[near] = _in_columns(cells[near], cells[inner], glyph_px)
    beside = Chosen(~inside.mask & (middle > top) & (middle < bottom) & ~sheet.is_prose)
    level, upright = sheet.level_rules, sheet.upright_rules
    is_between = (upright.left > left - glyph_px) & (upright.left < right + glyph_px)
    walls = Chosen(is_between & (upright.top < bottom) & (upright.bottom > top))
    is_between = (level.top > top - glyph_px) & (level.top < bottom + glyph_px)
    floors = Chosen(is_between & (level.left < right) & (level.right > left))
    return {
        "goes_on_above": (in_columns & is_above).sum(axis=1),
        "goes_on_below": (in_columns & is_below).sum(axis=1),
        "goes_on_beside": beside.count / inside.count,
        "walls_go_on": walls.mean(_overrun(upright.top, upright.bottom, top, bottom)) / glyph_px,
        "floors_go_on": floors.mean(_overrun(level.left, level.right, left, right)) / glyph_px,
    }


def _in_columns(cells: Marks, own: Marks, glyph_px: float) -> np.ndarray:
    starts = np.abs(cells.left[:, None] - own.left) < 0.5 * glyph_px
    ends = np.abs(cells.right[:, None] - own.right) < 0.5 * glyph_px
    is_alike = cells.width[:, None] < 2 * own.width + 2 * glyph_px
    return ((starts | ends) & is_alike).any(axis=1)


def _overrun(starts: np.ndarray, ends: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    return np.maximum(np.maximum(low - starts, ends - high), 0)


def _breaks(regions: Proposed) -> Measures:
    """Blanks and wide lines within a region tell of two tables."""
    (cells, own), glyph_px = regions.own, regions.sheet.glyph_px
    left, top, right, bottom = regions.boxes.T
    feet = own.most(cells.bottom)
    is_blank = regions.cover(cells.top, cells.bottom, length := feet.max()) == 0
    starts, ends = spans((is_blank & (np.arange(length) < feet[:, None])).ravel()).T
    blanks = Owned(starts // length, len(regions))
    # The first lies above the region's cells.
    heights, place = (ends - starts) / glyph_px * ~blanks.is_first, np.arange(len(starts))
    is_wide = cells.width > 0.6 * regions.width[own.owners]
    side_margins = np.minimum(own.least(cells.left) - left, right - own.most(cells.right))
    end_margins = np.maximum(own.least(cells.top) - top, bottom - feet)
    return {
        "tallest_blank": blanks.chosen().most(heights),
        "first_blank": blanks.sum(heights * (place == blanks.first[blanks.owners] + 1)),
        "last_blank": blanks.sum(heights * (place == blanks.last[blanks.owners])),
        "wide_lines": own.sum(is_wide),
        "opens_wide": is_wide[own.first] | is_wide[own.first + 1],
        "ends_wide": is_wide[own.last] | is_wide[own.last - 1],
        "side_margin": side_margins / glyph_px,
        "end_margin": np.minimum(end_margins / glyph_px, FAR),
    }


def _drawing(regions: Proposed) -> Measures:
    """A chart's labels stand around its edge, and most of its ink is neither type nor rule."""
    sheet, (cells, own) = regions.sheet, regions.own
    left, top, right, bottom = around_own = regions.boxes[own.owners].T

    def ink_within(marks: Marks, box: Sequence[np.ndarray]) -> np.ndarray:
        edges = marks.left, marks.top, marks.right, marks.bottom
        limits = zip(edges, 2 * [*box[:2]], 2 * [*box[2:]], strict=True)
        return sheet.sums.within(*(np.minimum(np.maximum(e, low), high) for e, low, high in limits))

    type_px, ink_px = (
        own.sum(ink_within(cells, around_own)),
        sheet.sums.within(*regions.boxes.T) + 1,
    )
    rule_px = sum(
        ink_within(rules, regions.edges).sum(axis=1)
        for rules in (sheet.level_rules, sheet.upright_rules)
        if rules
    )
    x = (cells.left + cells.width // 2 - left) / (right - left)
    y = (cells.middle - top) / (bottom - top)
    has_cell = np.zeros((len(regions), 4, 4), bool)
    has_cell[own.owners, np.minimum(4 * y, 3).astype(int), np.minimum(4 * x, 3).astype(int)] = True
    return {
        "drawn_ink": 1 - (type_px + rule_px) / ink_px,
        "ruled_ink": rule_px / ink_px,
        "spread_of_cells": has_cell.sum(axis=(1, 2)) / np.minimum(own.count, 16),
        "inner_cells": own.mean((x > 0.25) & (y < 0.75) & (y > 0.2)),
        "glyph_shape": regions.inside.mean(sheet.glyph_shapes),
        "glyphs_a_cell": regions.inside.mean(sheet.glyph_counts),
    }
