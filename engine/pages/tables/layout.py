"""Measures a region from the image alone. Lengths are in glyph heights, so scale is no matter."""

import numpy as np

from engine.pages.tables.boxes import Region
from engine.pages.tables.cells import Sheet, number_rows
from engine.reading.marks import Marks, column_sums, project, spans
from engine.reading.paged import Pixels

Measures = dict[str, float]

# A gutter may be crossed by this share of the rows, as it is by headings.
CROSSING_SHARE = 0.2
# Cells are compared with this many of those that follow them.
MOST_COMPARED = 80
FAR = 30.0


def measure_layout(
    sheet: Sheet, ink: Pixels, region: Region, inside: np.ndarray
) -> Measures | None:
    """None if the region has too few cells or rows to be a table."""
    _, top, _, bottom = region
    cells = sheet.cells[inside]
    if len(cells) < 4 or not (rows := number_rows(cells, sheet.glyph_px))[-1]:
        return None
    measures = (
        _rows(cells, rows, region, sheet.glyph_px)
        | _columns(cells, rows[-1] + 1, sheet.glyph_px)
        | _alignment(cells, sheet.glyph_px)
        | _type(sheet, inside)
        | _rules(sheet, region)
        | _other_ink(sheet, cells, ink, region)
        # A running footer may be set as a table is.
        | {"from_foot": 1 - top / len(ink), "from_head": bottom / len(ink)}
        | _last_column(sheet, inside)
        | _surroundings(sheet, inside, region)
    )
    return measures | {"like_contents": _like_contents(measures)}


def _like_contents(measures: Measures) -> float:
    """Entries that end in page numbers and fill an unruled page: too rare a mix to be learned."""
    is_plain = measures["wide_columns"] <= 3 and measures["inner_rules"] < 2
    has_entries = measures["widest_column"] > 12 and measures["rows"] > 5
    fills_page = measures["share_of_type"] * measures["last_column_depth"]
    return is_plain * has_entries * fills_page * measures["last_like_page_numbers"]


def mean(values: np.ndarray) -> float:
    """Quicker than NumPy's on a few values, and 0 for none."""
    total = np.count_nonzero(values) if values.dtype == bool else np.add.reduce(values)
    return float(total) / max(len(values), 1)


def _quartiles(values: np.ndarray) -> list[float]:
    count = len(values)
    return np.sort(values)[[count // 4, count // 2, 3 * count // 4]].tolist()


def _rows(cells: Marks, rows: np.ndarray, region: Region, glyph_px: float) -> Measures:
    left, top, right, bottom = region
    counts = np.bincount(rows)
    middles = np.bincount(rows, cells.middle) / counts
    pitches = (middles[1:] - middles[:-1]) / glyph_px
    low_pitch, pitch, high_pitch = _quartiles(pitches)
    narrow, usual, wide = _quartiles(cells.width / glyph_px)
    fills = np.bincount(rows, cells.width) / (right - left)
    return {
        "width": (right - left) / glyph_px,
        "height": (bottom - top) / glyph_px,
        "rows": len(counts),
        "cells": len(cells),
        "cells_a_row": len(cells) / len(counts),
        "divided_rows": mean(counts > 1),
        "rows_of_three": mean(counts > 2),
        "rows_alike": np.bincount(counts)[2:].max(initial=0) / len(counts),
        "cells_in_first_row": counts[0],
        "cells_in_last_row": counts[-1],
        "pitch": pitch,
        "pitch_spread": (high_pitch - low_pitch) / pitch,
        "tallest_pitch": pitches.max(),
        "narrow_cell": narrow,
        "usual_cell": usual,
        "wide_cell": wide,
        "widest_cell": cells.width.max() / (right - left),
        "fill": mean(fills),
        "full_rows": mean(fills > 0.8),
    }


def _columns(cells: Marks, row_count: int, glyph_px: float) -> Measures:
    left = cells.left.min()
    starts, ends = cells.left - left, cells.right - left
    cover = project(starts, ends, np.ones(len(cells)), ends.max())
    columns = spans(cover > CROSSING_SHARE * cover.max())
    widths = (columns[:, 1] - columns[:, 0]) / glyph_px
    gutters = (columns[1:, 0] - columns[:-1, 1]) / glyph_px
    depths = np.maximum.reduceat(cover, columns[:, 0])
    column_of = np.searchsorted(columns[:, 0], ends - 1, "right")
    crosses = column_of - np.searchsorted(columns[:, 1], starts, "right") > 1
    return {
        "columns": len(columns),
        "full_columns": np.count_nonzero(depths > max(0.5 * row_count, 2)),
        "wide_columns": np.count_nonzero((widths > 2.5) & (depths > 2)),
        "first_column": widths[0],
        "last_column": widths[-1],
        "widest_column": widths.max(),
        "second_widest_column": np.sort(widths)[-2:][0],
        "first_column_depth": depths[0] / row_count,
        "last_column_depth": depths[-1] / row_count,
        "column_depth": mean(depths) / row_count,
        "widest_gutter": gutters.max(initial=0),
        "mean_gutter": mean(gutters),
        "clear_share": mean(cover == 0),
        "crossing_cells": mean(crosses),
    }


def _alignment(cells: Marks, glyph_px: float) -> Measures:
    """How many cells line up with another, leaving out the margins, where prose does too."""
    cells = cells[-MOST_COMPARED:]
    left, right = cells.left, cells.right
    edges = np.array([left, right, (left + right) // 2])
    matches = (np.abs(edges[:, :, None] - edges[:, None]) < 0.4 * glyph_px).sum(axis=2) - 1
    is_inner = left > left.min() + 3 * glyph_px
    ends_short = right < right.max() - 3 * glyph_px
    best = matches.max(axis=0)
    return {
        "aligned": mean(best > 0),
        "well_aligned": mean(best > 1),
        "aligned_left": mean(matches[0, is_inner] > 0),
        "aligned_right": mean(matches[1, ends_short] > 0),
        "aligned_inner": np.count_nonzero((best > 1) & is_inner & ends_short) / len(cells),
        "aligned_last": mean(best[~ends_short] > 0),
    }


def _type(sheet: Sheet, inside: np.ndarray) -> Measures:
    counts, widths = sheet.glyph_counts[inside], sheet.cells.width[inside] / sheet.glyph_px
    low, size, high = _quartiles(sheet.type_px[inside] / sheet.glyph_px)
    is_figure = (sheet.unevenness[inside] < 0.15) & (counts > 1) & (widths < 9)
    return {
        "type_size": size,
        "type_spread": (high - low) / size,
        "unevenness": mean(sheet.unevenness[inside]),
        "figures": mean(is_figure),
        "lone_glyphs": mean(counts == 1),
        "short_cells": mean((counts > 1) & (widths < 9)),
        "prose_cells": mean(sheet.is_prose[inside]),
        "tall_cells": mean(sheet.cells.height[inside] > 2.4 * sheet.glyph_px),
        "glyph_pitch": widths.sum() / counts.sum(),
    }


def _last_column(sheet: Sheet, inside: np.ndarray) -> Measures:
    """In a contents page or an index, it holds page numbers: few glyphs, and never a point."""
    rights = sheet.cells.right
    is_last = inside & (rights > rights[inside].max() - 2 * sheet.glyph_px)
    counts = sheet.glyph_counts[is_last]
    return {
        "last_glyphs": _quartiles(counts)[1],
        "last_like_page_numbers": mean(counts <= 3),
        "last_unevenness": mean(sheet.unevenness[is_last]),
    }


def _rules(sheet: Sheet, region: Region) -> Measures:
    left, top, right, bottom = region
    level, upright, near = sheet.level_rules, sheet.upright_rules, 2 * sheet.glyph_px
    across = (np.minimum(level.right, right) - np.maximum(level.left, left)) / (right - left)
    is_near = (across > 0) & (level.top > top - 2 * near) & (level.top < bottom + 2 * near)
    long_tops = level.top[is_near & (across > 0.8)]
    down = (np.minimum(upright.bottom, bottom) - np.maximum(upright.top, top)) / (bottom - top)
    is_beside = (down > 0) & (upright.left > left - near) & (upright.left < right + near)
    is_inner = is_beside & (upright.left > left + near) & (upright.left < right - near)
    return {
        "long_rules": len(long_tops),
        "short_rules": np.count_nonzero(is_near) - len(long_tops),
        "inner_rules": np.count_nonzero(
            (long_tops > top + near / 2) & (long_tops < bottom - near / 2)
        ),
        "rule_above": np.abs(long_tops - top).min(initial=3 * near) / sheet.glyph_px,
        "rule_below": np.abs(long_tops - bottom).min(initial=3 * near) / sheet.glyph_px,
        "upright_rules": down[is_inner].sum(),
        "upright_length": mean(down[is_inner]),
        "side_rules": down[is_beside & ~is_inner].sum(),
        "upright_overrun": mean(upright.height[is_inner] / (bottom - top) - down[is_inner]),
    }


def _other_ink(sheet: Sheet, cells: Marks, ink: Pixels, region: Region) -> Measures:
    """Ink that is not type tells of a drawing, or of leaders."""
    left, top, right, bottom = region
    profile = column_sums(ink[top:bottom:2, left:right])
    ink_px = 2 * int(profile.sum())
    low, usual, high = _quartiles(profile)
    in_gaps = project(cells.left, cells.right, np.ones(len(cells)), ink.shape[1])[left:right] < 2
    area, cell_area = (right - left) * (bottom - top), int((cells.width * cells.height).sum())
    return {
        "ink": ink_px / area,
        "ink_to_type": ink_px / cell_area,
        "type_area": cell_area / area,
        # Figures stand exactly under one another, so their ink falls in narrow stripes.
        "stripes": mean(np.abs(profile[3:] - profile[:-3]))
        / (mean(profile) + 1)
        * len(cells) ** 0.25,
        "ink_spread": (high - low) / (usual + high + 1),
        "ink_in_gutters": mean(profile[in_gaps]) / (mean(profile) + 1),
    }


def _surroundings(sheet: Sheet, inside: np.ndarray, region: Region) -> Measures:
    """A contents page or an index fills its page; a table usually stands among prose."""
    left, top, right, bottom = region
    others, is_prose = sheet.cells[~inside], sheet.is_prose[~inside]
    in_line = (others.right > left) & (others.left < right)
    above, below = (top - others.bottom) / sheet.glyph_px, (others.top - bottom) / sheet.glyph_px
    is_above, is_below = in_line & (others.middle < top), in_line & (others.middle > bottom)
    is_beside = (above < 0) & (below < 0) & ~in_line
    is_short = others.width < 0.4 * (right - left)
    return {
        "share_of_type": 1 - others.width.sum() / sheet.cells.width.sum(),
        "share_of_width": (right - left) / (sheet.cells.right.max() - sheet.cells.left.min()),
        "type_above": others.width[is_above].sum() / sheet.cells.width.sum(),
        "type_below": others.width[is_below].sum() / sheet.cells.width.sum(),
        "prose_elsewhere": np.count_nonzero(is_prose),
        "prose_share_elsewhere": mean(is_prose),
        "blank_above": above[is_above].min(initial=FAR),
        "blank_below": below[is_below].min(initial=FAR),
        "prose_above": above[is_above & is_prose].min(initial=FAR),
        "prose_below": below[is_below & is_prose].min(initial=FAR),
        "cells_just_above": np.count_nonzero(is_above & is_short & (above < 6)),
        "cells_just_below": np.count_nonzero(is_below & is_short & (below < 6)),
        "cells_beside": np.count_nonzero(is_beside) / np.count_nonzero(inside),
    }
