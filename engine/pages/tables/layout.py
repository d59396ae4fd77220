"""Measures regions from the image alone. Lengths are in glyph heights, so scale is no matter."""

import math

import numpy as np

from engine.pages.tables.cells import ROW_STEP
from engine.pages.tables.proposed import Chosen, Measures, Owned, Proposed
from engine.reading.marks import column_sums, spans
from engine.reading.paged import Pixels

FEWEST_CELLS = 4
# A gutter may be crossed by this share of the rows, as it is by headings.
CROSSING_SHARE = 0.2
# So many of a region's last cells are compared with each other.
MOST_COMPARED = 80
FAR = 30.0


def may_be_tables(regions: Proposed) -> np.ndarray:
    """Whether each has cells and rows enough."""
    return (regions.inside.count >= FEWEST_CELLS) & (regions.own[1].sum(_opens_row(regions)) > 1)


def measure_layout(regions: Proposed, ink: Pixels) -> Measures:
    """Of regions that all may be tables."""
    cells, _ = regions.own
    # A spare pixel keeps each region's last column apart from the next region's first.
    cover = regions.cover(cells.left, cells.right, ink.shape[1] + 1)
    measures = _rows(regions)
    measures |= (
        _columns(regions, cover, measures["rows"])
        | _alignment(regions)
        | _type(regions)
        | _rules(regions)
        | _other_ink(regions, cover[:, :-1], ink)
        # A running footer may be set as a table is.
        | {
            "from_foot": 1 - regions.boxes[:, 1] / len(ink),
            "from_head": regions.boxes[:, 3] / len(ink),
        }
        | _last_column(regions)
        | _surroundings(regions)
    )
    return measures | {"like_contents": _like_contents(measures)}


def _like_contents(measures: Measures) -> np.ndarray:
    """Entries that end in page numbers and fill an unruled page: too rare a mix to be learned."""
    is_plain = (measures["wide_columns"] <= 3) & (measures["inner_rules"] < 2)
    has_entries = (measures["widest_column"] > 12) & (measures["rows"] > 5)
    fills_page = measures["share_of_type"] * measures["last_column_depth"]
    return is_plain * has_entries * fills_page * measures["last_like_page_numbers"]


def mean(values: np.ndarray) -> float:
    """Quicker than NumPy's on a few values, and 0 for none."""
    total = np.count_nonzero(values) if values.dtype == bool else np.add.reduce(values)
    return float(total) / max(len(values), 1)


def _steps(values: np.ndarray, earlier: np.ndarray) -> np.ndarray:
    """Each of `values` less the one of `earlier` that comes before it, and 0 for the first."""
    return values - np.concatenate([values[:1], earlier[:-1]])


def _opens_row(regions: Proposed) -> np.ndarray:
    cells, own = regions.own
    return own.is_first | (_steps(cells.middle, cells.middle) > ROW_STEP * regions.sheet.glyph_px)


def _rows(regions: Proposed) -> Measures:
    (cells, own), glyph_px = regions.own, regions.sheet.glyph_px
    opens_row = _opens_row(regions)
    row_of, rows = opens_row.cumsum() - 1, Owned(own.owners[opens_row], len(regions))
    counts = np.bincount(row_of)
    middles = np.bincount(row_of, cells.middle) / counts
    pitches, later_rows = _steps(middles, middles) / glyph_px, rows.chosen(~rows.is_first)
    low_pitch, pitch, high_pitch = later_rows.quartiles(pitches)
    narrow, usual, wide = regions.inside.quartiles(regions.sheet.cells.width) / glyph_px
    fills = np.bincount(row_of, cells.width) / regions.width[rows.owners]
    kinds = counts * len(regions) + rows.owners
    return {
        "width": regions.width / glyph_px,
        "height": regions.height / glyph_px,
        "rows": rows.count,
        "cells": own.count,
        "cells_a_row": own.count / rows.count,
        "divided_rows": rows.mean(counts > 1),
        "rows_of_three": rows.mean(counts > 2),
        "rows_alike": rows.most(np.bincount(kinds)[kinds] * (counts > 1)) / rows.count,
        "cells_in_first_row": counts[rows.first],
        "cells_in_last_row": counts[rows.last],
        "pitch": pitch,
        "pitch_spread": (high_pitch - low_pitch) / pitch,
        "tallest_pitch": later_rows.most(pitches),
        "narrow_cell": narrow,
        "usual_cell": usual,
        "wide_cell": wide,
        "widest_cell": regions.inside.most(regions.sheet.cells.width) / regions.width,
        "fill": rows.mean(fills),
        "full_rows": rows.mean(fills > 0.8),
    }


def _columns(regions: Proposed, cover: np.ndarray, row_counts: np.ndarray) -> Measures:
    (cells, own), glyph_px = regions.own, regions.sheet.glyph_px
    is_column = cover > CROSSING_SHARE * cover.max(axis=1, keepdims=True)
    starts, ends = spans(is_column.ravel()).T
    columns = Owned(starts // cover.shape[1], len(regions))
    widths = (ends - starts) / glyph_px
    depths = np.maximum.reduceat((cover * is_column).ravel(), starts)
    gutters, later_columns = _steps(starts, ends) / glyph_px, columns.chosen(~columns.is_first)
    offsets = own.owners * cover.shape[1]
    column_of = starts.searchsorted(cells.right + offsets)
    crosses = column_of - ends.searchsorted(cells.left + offsets, "right") > 1
    second_last = np.maximum(columns.count - 2, 0)
    extents = own.most(cells.right) - own.least(cells.left)
    return {
        "columns": columns.count,
        "full_columns": columns.sum(depths > np.maximum(0.5 * row_counts, 2)[columns.owners]),
        "wide_columns": columns.sum((widths > 2.5) & (depths > 2)),
        "first_column": widths[columns.first],
        "last_column": widths[columns.last],
        "widest_column": columns.most(widths),
        "second_widest_column": columns.chosen().in_order(widths, second_last),
        "first_column_depth": depths[columns.first] / row_counts,
        "last_column_depth": depths[columns.last] / row_counts,
        "column_depth": columns.mean(depths) / row_counts,
        "widest_gutter": later_columns.most(gutters),
        "mean_gutter": later_columns.mean(gutters),
        "clear_share": (extents - (cover > 0).sum(axis=1)) / extents,
        "crossing_cells": own.mean(crosses),
    }


def _alignment(regions: Proposed) -> Measures:
    """How many cells line up with another, leaving out the margins, where prose does too."""
    (cells, own), glyph_px = regions.own, regions.sheet.glyph_px
    is_compared = own.last[own.owners] - np.arange(len(cells)) < MOST_COMPARED
    cells, own = cells[is_compared], Owned(own.owners[is_compared], len(regions))
    left, right, slack = cells.left, cells.right, math.ceil(0.4 * glyph_px)
    offsets = own.owners * (right.max() + slack)

    def matches(edges: np.ndarray) -> np.ndarray:
        ordered = np.sort(edges := edges + offsets)
        return ordered.searchsorted(edges + slack) - ordered.searchsorted(edges - slack + 1) - 1

    on_left, on_right = matches(left), matches(right)
    best = np.maximum(np.maximum(on_left, on_right), matches((left + right) // 2))
    is_inner = left > (own.least(left) + 3 * glyph_px)[own.owners]
    ends_short = right < (own.most(right) - 3 * glyph_px)[own.owners]
    return {
        "aligned": own.mean(best > 0),
        "well_aligned": own.mean(best > 1),
        "aligned_left": own.chosen(is_inner).mean(on_left > 0),
        "aligned_right": own.chosen(ends_short).mean(on_right > 0),
        "aligned_inner": own.mean((best > 1) & is_inner & ends_short),
        "aligned_last": own.chosen(~ends_short).mean(best > 0),
    }


def _type(regions: Proposed) -> Measures:
    sheet, inside = regions.sheet, regions.inside
    counts, widths = sheet.glyph_counts, sheet.cells.width / sheet.glyph_px
    low, size, high = inside.quartiles(sheet.type_px) / sheet.glyph_px
    is_short = (counts > 1) & (widths < 9)
    return {
        "type_size": size,
        "type_spread": (high - low) / size,
        "unevenness": inside.mean(sheet.unevenness),
        "figures": inside.mean(is_short & (sheet.unevenness < 0.15)),
        "lone_glyphs": inside.mean(counts == 1),
        "short_cells": inside.mean(is_short),
        "prose_cells": inside.mean(sheet.is_prose),
        "tall_cells": inside.mean(sheet.cells.height > 2.4 * sheet.glyph_px),
        "glyph_pitch": inside.sum(widths) / inside.sum(counts),
    }


def _last_column(regions: Proposed) -> Measures:
    """In a contents page or an index, it holds page numbers: few glyphs, and never a point."""
    sheet, rights = regions.sheet, regions.sheet.cells.right
    last = regions.inside & (rights > regions.inside.most(rights)[:, None] - 2 * sheet.glyph_px)
    return {
        "last_glyphs": last.in_order(sheet.glyph_counts, last.count // 2),
        "last_like_page_numbers": last.mean(sheet.glyph_counts <= 3),
        "last_unevenness": last.mean(sheet.unevenness),
    }


def _rules(regions: Proposed) -> Measures:
    sheet, (left, top, right, bottom) = regions.sheet, regions.edges
    level, upright, near = sheet.level_rules, sheet.upright_rules, 2 * sheet.glyph_px
    across = (np.minimum(level.right, right) - np.maximum(level.left, left)) / (right - left)
    close = Chosen((across > 0) & (level.top > top - 2 * near) & (level.top < bottom + 2 * near))
    long = close & (across > 0.8)
    down = (np.minimum(upright.bottom, bottom) - np.maximum(upright.top, top)) / (bottom - top)
    beside = Chosen((down > 0) & (upright.left > left - near) & (upright.left < right + near))
    is_inner = (upright.left > left + near) & (upright.left < right - near)
    inner = beside & is_inner
    return {
        "long_rules": long.count,
        "short_rules": close.count - long.count,
        "inner_rules": long.sum((level.top > top + near / 2) & (level.top < bottom - near / 2)),
        "rule_above": long.least(abs(level.top - top), 3 * near) / sheet.glyph_px,
        "rule_below": long.least(abs(level.top - bottom), 3 * near) / sheet.glyph_px,
        "upright_rules": inner.sum(down),
        "upright_length": inner.mean(down),
        "side_rules": beside.sum(down * ~is_inner),
        "upright_overrun": inner.mean(upright.height / (bottom - top) - down),
    }


def _other_ink(regions: Proposed, cover: np.ndarray, ink: Pixels) -> Measures:
    """Ink that is not type tells of a drawing, or of leaders."""
    cells, own = regions.own
    ink_px, usual, ripple, spread, in_gaps = np.array(
        [
            _profile(column_sums(ink[top:bottom:2, left:right]), covered[left:right] < 2)
            for (left, top, right, bottom), covered in zip(
                regions.boxes.tolist(), cover, strict=True
            )
        ]
    ).T
    area, cell_area = regions.width * regions.height, own.sum(cells.width * cells.height)
    return {
        "ink": ink_px / area,
        "ink_to_type": ink_px / cell_area,
        "type_area": cell_area / area,
        # Figures stand exactly under one another, so their ink falls in narrow stripes.
        "stripes": ripple / (usual + 1) * own.count**0.25,
        "ink_spread": spread,
        "ink_in_gutters": in_gaps / (usual + 1),
    }


def _profile(ink: np.ndarray, is_gap: np.ndarray) -> tuple[float, ...]:
    """Given the ink of every second row, in each column of pixels."""
    ordered, total = np.sort(ink), int(ink.sum())
    low, usual, high = (int(ordered[quarters * len(ink) // 4]) for quarters in (1, 2, 3))
    spread = (high - low) / (usual + high + 1)
    return 2 * total, total / len(ink), mean(abs(ink[3:] - ink[:-3])), spread, mean(ink[is_gap])


def _surroundings(regions: Proposed) -> Measures:
    """A contents page or an index fills its page; a table usually stands among prose."""
    sheet, (left, top, right, bottom) = regions.sheet, regions.edges
    cells, others = sheet.cells, Chosen(~regions.inside.mask)
    in_line = (cells.right > left) & (cells.left < right)
    above, below = (top - cells.bottom) / sheet.glyph_px, (cells.top - bottom) / sheet.glyph_px
    over, under = Chosen(in_line & (cells.middle < top)), Chosen(in_line & (cells.middle > bottom))
    is_short, all_type = cells.width < 0.4 * (right - left), cells.width.sum()
    return {
        "share_of_type": 1 - others.sum(cells.width) / all_type,
        "share_of_width": regions.width / (cells.right.max() - cells.left.min()),
        "type_above": over.sum(cells.width) / all_type,
        "type_below": under.sum(cells.width) / all_type,
        "prose_elsewhere": others.sum(sheet.is_prose),
        "prose_share_elsewhere": others.mean(sheet.is_prose),
        "blank_above": over.least(above, FAR),
        "blank_below": under.least(below, FAR),
        "prose_above": (over & sheet.is_prose).least(above, FAR),
        "prose_below": (under & sheet.is_prose).least(below, FAR),
        "cells_just_above": over.sum(is_short & (above < 6)),
        "cells_just_below": under.sum(is_short & (below < 6)),
        "cells_beside": others.sum((above < 0) & (below < 0) & ~in_line) / regions.inside.count,
    }
