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
# For each axis of symmetry that is tried, the pairs of columns that face each other across it.
AXES = np.array([np.eye(THUMBNAIL, k=shift, dtype=np.float32).ravel() for shift in range(-4, 5)])
# So many rows of pixels are enough to show a region's grain.
GRAIN_ROWS = 150
# The share of a region's row or column that a rule fills.
RULED = 0.4
# In glyph heights: words that start or end under each other for so long make a column.
ALIGNED = 2.5


def measure_looks(view: PageView, sketch: Sketch, boxes: list[list[int]]) -> list[Measures]:
    places = [np.s_[top:bottom, left:right] for left, top, right, bottom in boxes]
    tones = _tones(sketch, places)
    return [
        {
            **_make_up(sketch, inside),
            **_ruling(sketch, inside),
            **{name: values[index] for name, values in tones.items()},
            **_edges(sketch.grey[inside], sketch.glyphs[inside]),
            **_grain(sketch, view.page.ink, box),
            **_type(sketch, view.glyphs, box),
        }
        for index, (box, inside) in enumerate(zip(boxes, places, strict=True))
    ]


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
        "full_rules": math.log1p(_changes(by_row > 0.8) / 2),
        "full_uprights": math.log1p(_changes(by_column > 0.8) / 2),
        "framed": min(e.max() for e in (by_row[:3], by_row[-3:], by_column[:3], by_column[-3:])),
    }


def _changes(flags: np.ndarray) -> int:
    return int(np.count_nonzero(flags[1:] != flags[:-1]))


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
    free_amount = np.count_nonzero((curves > grown(words, 3, 3))[off_rows] & off_columns)
    starts, ends = words[:, 1:] > words[:, :-1], words[:, 1:] < words[:, :-1]
    aligned = column_sums(np.concatenate([starts, ends], axis=1).view(np.uint8)) / sketch.type_size
    in_columns = aligned[aligned > ALIGNED].sum()
    marked = cv2.countNonZero(strokes | sketch.tints[inside])
    return {
        "free_curves": math.sqrt(free_amount / curves.size),
        "free_share": free_amount / (cv2.countNonZero(strokes) + 1),
        "free_amount": math.log1p(free_amount / sketch.type_size),
        "ruled_rows": 1 - share(off_rows),
        "ruled_columns": 1 - share(off_columns),
        "aligned_words": math.log1p(in_columns),
        "aligned_share": in_columns / (aligned.sum() + 1),
        "joined_to_border": 1 - (cv2.countNonZero(sketch.drawn[inside]) + 1) / (marked + 1),
    }


def _tones(sketch: Sketch, places: list[tuple[slice, slice]]) -> dict[str, np.ndarray]:
    """Of all the regions at once, since their thumbnails are of one size."""
    size, corner = (THUMBNAIL, THUMBNAIL), THUMBNAIL // 5
    thumbnails = [cv2.resize(sketch.grey[at], size, interpolation=cv2.INTER_AREA) for at in places]
    small = np.array(thumbnails, np.float32) / max(sketch.paper, 1)
    levels = (np.minimum(small, 1) * (TONES - 1)).astype(int).reshape(len(small), -1)
    counts = np.array([np.bincount(one, minlength=TONES) for one in levels]) / THUMBNAIL**2
    tone = _means(small)
    varied = small - tone.astype(np.float32)[:, None, None]
    rows, columns = (varied.sum(axis, keepdims=True) / THUMBNAIL for axis in (2, 1))
    # What is left once all that runs straight across or down is taken out, as in a table.
    rest = varied - rows - columns
    energy, rest_energy = _means(varied * varied) + 1e-5, _means(rest * rest) + 1e-5
    darkness = np.maximum(1 - tone, 0.01)

    def of_corners(band: np.ndarray) -> np.ndarray:
        both = np.concatenate([band[..., :corner], band[..., -corner:]], axis=1)
        return np.minimum((1 - _means(both)) / darkness, 2)

    return {
        "darkness": np.sqrt(darkness),
        "ink": np.sqrt([share(sketch.ink[at]) for at in places]),
        "contrast": np.sqrt(energy),
        "tones": -np.vecdot(counts, np.log(counts + (counts == 0))),
        "one_tone": counts.max(axis=1),
        "banded": _means(rows * rows) / energy,
        "striped": _means(columns * columns) / energy,
        "irregular": np.sqrt(rest_energy),
        "smooth": _means(rest[:, 1:, 1:] * rest[:, :-1, :-1]) / rest_energy,
        # Printers' ornaments are their own mirror images, and tailpieces taper.
        "mirrored": _means(varied * varied[..., ::-1]) / energy,
        "rest_mirrored": _means(rest * rest[..., ::-1]) / rest_energy,
        "outline_mirrored": _symmetry(_blurred(small, 3)),
        "detail_mirrored": _symmetry(rest - _blurred(rest, 5)),
        "upended": _means(rest * rest[:, ::-1]) / rest_energy,
        "low_corners": of_corners(small[:, -corner:]),
        "high_corners": of_corners(small[:, :corner]),
    }


def _means(images: np.ndarray) -> np.ndarray:
    return (np.add.reduce(images, axis=(1, 2)) / images[0].size).astype(float)


def _blurred(images: np.ndarray, side: int) -> np.ndarray:
    return np.array([cv2.blur(image, (side, side)) for image in images])


def _symmetry(images: np.ndarray) -> np.ndarray:
    """About the best of the axes near the middle, since a box may be loose."""
    varied = images - images.sum(axis=2, keepdims=True) / THUMBNAIL
    products = varied.mT @ np.ascontiguousarray(varied[..., ::-1])
    by_axis = products.reshape(len(images), -1) @ AXES.T
    return by_axis.max(axis=1) / (_means(varied * varied) * THUMBNAIL**2 + 1e-2)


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
        "shaded": share((stronger > 1) & (stronger < 12) & (apart > 0)),
    }


def _grain(sketch: Sketch, ink: Pixels, box: list[int]) -> Measures:
    """At full size, where an engraving's hatching differs from a woodcut's broad strokes."""
    left, top, right, bottom = (edge * CELL_PX for edge in box)
    step = 1 + (bottom - top) // GRAIN_ROWS
    upper, lower = (ink[top + down : bottom - 1 + down : step, left:right] for down in (0, 1))
    # Each square of four pixels, as four bits.
    pairs = upper + 2 * lower
    squares = pairs[:, 1:] + 4 * pairs[:, :-1]
    counts = cv2.calcHist([squares], [0], None, [16], [0, 16]).ravel().tolist()
    borders, solid = sum(counts[1:15]) + 1, counts[15]
    rising, falling, level, upright, speckled = (
        sum(counts[square] for square in kind)
        for kind in ((1, 8, 7, 14), (2, 4, 11, 13), (5, 10), (3, 12), (6, 9))
    )
    return {
        "grain": math.sqrt(borders / squares.size),
        "stroke_width": math.log(0.3 + solid / borders),
        "stroke_to_type": math.log((0.5 + solid / borders) / sketch.type_size),
        "grain_level": level / borders,
        "grain_upright": upright / borders,
        "grain_slanting": (rising + falling) / borders,
        "grain_speckled": math.sqrt(speckled / borders),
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
    size = heights.sum() / len(own)
    is_on_line = baselines[own.bottom // 2] >= max(4, 3 * len(own) * 2 / (bottom - top))
    return measures | {
        "glyph_size": size,
        "glyph_spread": math.sqrt(np.square(heights - size).sum() / len(own)),
        "on_lines": share(is_on_line),
    }
