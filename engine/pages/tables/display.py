"""Measures how a region stands out from the text, and whether it holds one whole table."""

import numpy as np

from engine.pages.tables.boxes import Region
from engine.pages.tables.cells import Sheet
from engine.pages.tables.layout import FAR, Measures, mean
from engine.reading.marks import Marks, project, ranked, spans

# In glyph heights: how far beyond a region its table is sought.
REACH = 5


def measure_display(sheet: Sheet, region: Region, inside: np.ndarray) -> Measures:
    return (
        _against_prose(sheet, region, inside)
        | _wholeness(sheet, region, inside)
        | _drawing(sheet, region, inside)
    )


def _against_prose(sheet: Sheet, region: Region, inside: np.ndarray) -> Measures:
    """A small table is set in from both margins, and often in smaller type."""
    left, _, right, _ = region
    cells, glyph_px = sheet.cells, sheet.glyph_px
    is_text = sheet.is_prose & ~inside & (cells.right > left) & (cells.left < right)
    names = (
        "inset_left",
        "inset_right",
        "inset",
        "outset",
        "off_centre",
        "size_to_prose",
        "prose_lines",
    )
    if np.count_nonzero(is_text) < 2:
        return dict.fromkeys(names, 0.0)
    before = (left - ranked(cells.left[is_text], 0.2)) / glyph_px
    after = (ranked(cells.right[is_text], 0.8) - right) / glyph_px
    size = ranked(sheet.type_px[inside]) / ranked(sheet.type_px[is_text])
    least = min(before, after)
    values = before, after, least, -least, abs(before - after), size, int(is_text.sum())
    return dict(zip(names, values, strict=True))


def _wholeness(sheet: Sheet, region: Region, inside: np.ndarray) -> Measures:
    """Rows or rules that go on beyond it tell of a part, and breaks within it of two tables."""
    left, top, right, bottom = region
    cells, glyph_px, own = sheet.cells, sheet.glyph_px, sheet.cells[inside]
    reach, middle = REACH * glyph_px, cells.middle
    is_near = ~inside & (cells.right > left) & (cells.left < right)
    inner = own[own.left > left + 3 * glyph_px]
    above = cells[is_near & (middle < top) & (middle > top - reach)]
    below = cells[is_near & (middle > bottom) & (middle < bottom + reach)]
    beside = cells[~inside & (middle > top) & (middle < bottom) & ~sheet.is_prose]
    blanks = spans(project(own.top, own.bottom, np.ones(len(own)), own.bottom.max()) == 0)[1:]
    heights = (blanks[:, 1] - blanks[:, 0]) / glyph_px
    is_wide = own.width > 0.6 * (right - left)
    level, upright = sheet.level_rules, sheet.upright_rules
    walls = upright[
        (upright.left > left - glyph_px)
        & (upright.left < right + glyph_px)
        & (upright.top < bottom)
        & (upright.bottom > top)
    ]
    floors = level[
        (level.top > top - glyph_px)
        & (level.top < bottom + glyph_px)
        & (level.left < right)
        & (level.right > left)
    ]
    return {
        "goes_on_above": _in_columns(above, inner, glyph_px),
        "goes_on_below": _in_columns(below, inner, glyph_px),
        "goes_on_beside": len(beside) / len(own),
        "walls_go_on": mean(np.maximum(top - walls.top, walls.bottom - bottom).clip(0)) / glyph_px,
        "floors_go_on": mean(np.maximum(left - floors.left, floors.right - right).clip(0))
        / glyph_px,
        "tallest_blank": heights.max(initial=0),
        "first_blank": heights[:1].sum(),
        "last_blank": heights[-1:].sum(),
        "wide_lines": np.count_nonzero(is_wide),
        "opens_wide": is_wide[:2].any(),
        "ends_wide": is_wide[-2:].any(),
        "side_margin": min(own.left.min() - left, right - own.right.max()) / glyph_px,
        "end_margin": min(max(own.top.min() - top, bottom - own.bottom.max()) / glyph_px, FAR),
    }


def _in_columns(cells: Marks, own: Marks, glyph_px: float) -> int:
    starts = np.abs(cells.left[:, None] - own.left) < 0.5 * glyph_px
    ends = np.abs(cells.right[:, None] - own.right) < 0.5 * glyph_px
    is_alike = cells.width[:, None] < 2 * own.width + 2 * glyph_px
    return int(np.count_nonzero(((starts | ends) & is_alike).any(axis=1)))


def _drawing(sheet: Sheet, region: Region, inside: np.ndarray) -> Measures:
    """A chart's labels stand around its edge, and most of its ink is neither type nor rule."""
    left, top, right, bottom = region
    own = sheet.cells[inside]
    parts = [
        (m.left, m.top, m.right, m.bottom) for m in (own, sheet.level_rules, sheet.upright_rules)
    ]
    whole = np.array(region)[:, None]
    edges = np.concatenate([*parts, whole], axis=1)
    inks = sheet.sums.within(*edges.clip(whole[[0, 1, 0, 1]], whole[[2, 3, 2, 3]]))
    type_px, rule_px, ink_px = inks[: len(own)].sum(), inks[len(own) : -1].sum(), inks[-1] + 1
    x = (own.left + own.width // 2 - left) / (right - left)
    y = (own.middle - top) / (bottom - top)
    squares = np.minimum(4 * y, 3).astype(int) * 4 + np.minimum(4 * x, 3).astype(int)
    return {
        "drawn_ink": 1 - (type_px + rule_px) / ink_px,
        "ruled_ink": rule_px / ink_px,
        "spread_of_cells": len(set(squares.tolist())) / min(16, len(own)),
        "inner_cells": mean((x > 0.25) & (y < 0.75) & (y > 0.2)),
        "glyph_shape": mean(sheet.glyph_shapes[inside]),
        "glyphs_a_cell": mean(sheet.glyph_counts[inside]),
    }
