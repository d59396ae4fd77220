"""Measures what a region holds, from the image alone."""

import math

import cv2
import numpy as np

from engine.pages.illustrations.sketch import CELL_PX, Measures, Sketch, grown, share
from engine.pages.view import PageView
from engine.reading.marks import Marks, column_sums, row_sums
from engine.reading.paged import Pixels

# A region is compared with its mirror image, and its tones are counted, at this many cells a side.
THUMBNAIL = 32
TONES = 16
# So many rows of pixels are enough to show a region's grain.
GRAIN_ROWS = 150
# The share of a region's row or column that a rule fills.
RULED = 0.4
# In glyph heights: words that start or end under each other for so long make a column.
ALIGNED = 2.5


def measure_looks(view: PageView, sketch: Sketch, box: list[int]) -> Measures:
    left, top, right, bottom = box
    inside = np.s_[top:bottom, left:right]
    return {
        **_make_up(sketch, inside),
        **_ruling(sketch, inside),
        **_tones(sketch, inside),
        **_edges(sketch.grey[inside], sketch.glyphs[inside]),
        **_grain(sketch, view.page.ink, box),
        **_type(sketch, view.glyphs, box),
    }


def _make_up(sketch: Sketch, inside: tuple[slice, slice]) -> Measures:
    masks = ("glyphs", "words", "prose", "strokes", "level", "upright", "curves", "tints")
    shares = {name: share(getattr(sketch, name)[inside]) for name in masks}
    curves, strokes, words = sketch.curves[inside], sketch.strokes[inside], sketch.words[inside]
    height, width = curves.shape
    core = np.s_[height // 6 : height - height // 6, width // 6 : width - width // 6]
    by_row, by_column = _shares_across(strokes)
    return {
        **{name: math.sqrt(one) for name, one in shares.items()},
        "curve_amount": math.log1p(shares["curves"] * curves.size / sketch.type_size),
        "curved": shares["curves"] / (shares["strokes"] + 1e-3),
        "drawn": shares["strokes"] / (shares["strokes"] + shares["glyphs"] + 1e-3),
        "core_curves": math.sqrt(share(curves[core])),
        "core_strokes": math.sqrt(share(strokes[core])),
        "core_words": share(words[core]),
        "core_tints": share(sketch.tints[inside][core]),
        "curved_rows": share(row_sums(curves)),
        "curved_columns": share(column_sums(curves)),
        "wordless_rows": 1 - share(row_sums(words)),
        "wordless_columns": 1 - share(column_sums(words)),
        "full_rules": math.log1p(np.count_nonzero(np.diff(by_row > 0.8)) / 2),
        "full_uprights": math.log1p(np.count_nonzero(np.diff(by_column > 0.8)) / 2),
        "framed": min(e.max() for e in (by_row[:3], by_row[-3:], by_column[:3], by_column[-3:])),
    }


def _shares_across(mask: Pixels) -> tuple[np.ndarray, np.ndarray]:
    """How much of each row it fills, and of each column."""
    height, width = mask.shape
    return row_sums(mask) / width, column_sums(mask) / height


def _ruling(sketch: Sketch, inside: tuple[slice, slice]) -> Measures:
    """A table's strokes keep to a few rows and columns, even if broken, and so do its words."""
    strokes, curves, words = sketch.strokes[inside], sketch.curves[inside], sketch.words[inside]
    off_rows, off_columns = (
        grown((one > RULED).view(np.uint8), 1, 5).ravel() == 0 for one in _shares_across(strokes)
    )
    free = (curves > grown(words, 3, 3))[off_rows][:, off_columns]
    free_amount = np.count_nonzero(free)
    starts, ends = words[:, 1:] > words[:, :-1], words[:, 1:] < words[:, :-1]
    aligned = column_sums(np.hstack([starts, ends]).view(np.uint8)) / sketch.type_size
    marked = cv2.countNonZero(strokes | sketch.tints[inside])
    return {
        "free_curves": math.sqrt(free_amount / curves.size),
        "free_share": free_amount / (cv2.countNonZero(strokes) + 1),
        "free_amount": math.log1p(free_amount / sketch.type_size),
        "ruled_rows": 1 - off_rows.mean(),
        "ruled_columns": 1 - off_columns.mean(),
        "aligned_words": math.log1p(aligned[aligned > ALIGNED].sum()),
        "aligned_share": aligned[aligned > ALIGNED].sum() / (aligned.sum() + 1),
        "joined_to_border": 1 - (cv2.countNonZero(sketch.drawn[inside]) + 1) / (marked + 1),
    }


def _tones(sketch: Sketch, inside: tuple[slice, slice]) -> Measures:
    grey, ink = sketch.grey[inside], sketch.ink[inside]
    small = cv2.resize(grey, (THUMBNAIL, THUMBNAIL), interpolation=cv2.INTER_AREA)
    small = small.astype(np.float32) / max(sketch.paper, 1)
    counts = np.bincount((small.clip(0, 1) * (TONES - 1)).astype(int).ravel()) / small.size
    counts = counts[counts > 0]
    varied = small - small.mean()
    energy = float(np.square(varied).mean()) + 1e-5
    rows, columns = varied.mean(axis=1, keepdims=True), varied.mean(axis=0)
    # What is left once all that runs straight across or down is taken out, as in a table.
    rest = varied - rows - columns
    rest_energy = float(np.square(rest).mean()) + 1e-5
    corner = THUMBNAIL // 5
    low_corners = np.vstack([small[-corner:, :corner], small[-corner:, -corner:]])
    high_corners = np.vstack([small[:corner, :corner], small[:corner, -corner:]])
    darkness = max(1 - float(small.mean()), 0.01)
    return {
        "darkness": math.sqrt(darkness),
        "ink": math.sqrt(share(ink)),
        "contrast": math.sqrt(energy),
        "tones": float(-(counts * np.log(counts)).sum()),
        "one_tone": counts.max(),
        "banded": float(np.square(rows).mean()) / energy,
        "striped": float(np.square(columns).mean()) / energy,
        "irregular": math.sqrt(rest_energy),
        "smooth": float((rest[1:, 1:] * rest[:-1, :-1]).mean()) / rest_energy,
        # Printers' ornaments are their own mirror images, and tailpieces taper.
        "mirrored": float((varied * varied[:, ::-1]).mean()) / energy,
        "rest_mirrored": float((rest * rest[:, ::-1]).mean()) / rest_energy,
        "outline_mirrored": _symmetry(cv2.blur(small, (3, 3))),
        "detail_mirrored": _symmetry(rest - cv2.blur(rest, (5, 5))),
        "upended": float((rest * rest[::-1]).mean()) / rest_energy,
        "low_corners": min((1 - low_corners.mean()) / darkness, 2),
        "high_corners": min((1 - high_corners.mean()) / darkness, 2),
    }


def _symmetry(small: np.ndarray) -> float:
    """About the best of the axes near the middle, since a box may be loose."""
    varied = small - small.mean(axis=1, keepdims=True)
    products = varied.T @ varied[:, ::-1]
    return float(max(map(products.trace, range(-4, 5))) / (np.vdot(varied, varied) + 1e-2))


def _edges(grey: Pixels, glyphs: Pixels) -> Measures:
    """Tables, frames and banners have no edges that slant."""
    across, down = (cv2.convertScaleAbs(one, alpha=0.25) for one in cv2.spatialGradient(grey))
    weaker, stronger = cv2.min(across, down), cv2.max(across, down)
    apart = 1 - glyphs
    slant, strength = cv2.mean(weaker, apart)[0], cv2.mean(stronger, apart)[0]
    is_slanting = (weaker > 12) & (weaker > stronger // 2) & (apart > 0)
    return {
        "slant": slant / (strength + 0.5),
        "edges": math.log1p(strength),
        "slant_amount": math.log1p(np.count_nonzero(is_slanting)),
        "slanting": math.sqrt(np.count_nonzero(is_slanting) / grey.size),
        "upright_edges": cv2.mean(across, apart)[0] / (strength + 0.5),
        "shaded": share(((stronger > 1) & (stronger < 12) & (apart > 0)).view(np.uint8)),
    }


def _grain(sketch: Sketch, ink: Pixels, box: list[int]) -> Measures:
    """At full size, where an engraving's hatching differs from a woodcut's broad strokes."""
    left, top, right, bottom = (edge * CELL_PX for edge in box)
    step = 1 + (bottom - top) // GRAIN_ROWS
    upper, lower = (ink[top + down : bottom - 1 + down : step, left:right] for down in (0, 1))
    # Each square of four pixels, as four bits.
    pairs = upper + 2 * lower
    squares = pairs[:, 1:] + 4 * pairs[:, :-1]
    counts = cv2.calcHist([squares], [0], None, [16], [0, 16]).ravel().astype(float)
    borders, solid = counts[1:15].sum() + 1, counts[15]
    rising, falling = counts[[1, 8, 7, 14]].sum(), counts[[2, 4, 11, 13]].sum()
    return {
        "grain": math.sqrt(borders / squares.size),
        "stroke_width": math.log(0.3 + solid / borders),
        "stroke_to_type": math.log((0.5 + solid / borders) / sketch.type_size),
        "grain_level": counts[[5, 10]].sum() / borders,
        "grain_upright": counts[[3, 12]].sum() / borders,
        "grain_slanting": (rising + falling) / borders,
        "grain_speckled": math.sqrt(counts[[6, 9]].sum() / borders),
        # Shading is hatched one way, and an ornament leans neither.
        "grain_leaning": math.sqrt(abs(rising - falling) / borders),
    }


def _type(sketch: Sketch, glyphs: Marks, box: list[int]) -> Measures:
    """The scraps of an engraving pass for glyphs, but they differ in size and stand on no line."""
    left, top, right, bottom = (edge * CELL_PX for edge in box)
    own = glyphs[
        (glyphs.left >= left) & (glyphs.left < right) & (glyphs.top >= top) & (glyphs.top < bottom)
    ]
    measures = {
        "glyph_count": math.log1p(len(own)),
        "share_of_glyphs": len(own) / (len(glyphs) + 1),
    }
    if len(own) < 5:
        return measures | {"glyph_size": 0, "glyph_spread": 0, "on_lines": 0}
    heights = np.log(own.height / (sketch.type_size * CELL_PX))
    baselines = np.bincount(own.bottom // 2)
    return measures | {
        "glyph_size": heights.mean(),
        "glyph_spread": heights.std(),
        "on_lines": (
            baselines[own.bottom // 2] >= max(4, 3 * len(own) * 2 / (bottom - top))
        ).mean(),
    }
