"""Measures what a region holds, where it stands and what surrounds it, from the image alone."""

import math

import cv2
import numpy as np

from engine.pages.illustrations.sketch import CELL_PX, Sketch
from engine.reading.marks import Marks
from engine.reading.paged import Pixels

Measures = dict[str, float]

# A region is compared with its mirror image, and its tones are counted, at this many cells a side.
THUMBNAIL = 32
TONES = 16
# In glyph heights.
BESIDE, CAPTION_REACH, FAR = 5, 6, 30


def measure_looks(sketch: Sketch, glyphs: Marks, box: list[int]) -> Measures:
    left, top, right, bottom = box
    inside = np.s_[top:bottom, left:right]
    return {
        **_place(sketch, box),
        **_make_up(sketch, inside),
        **_tones(sketch, inside),
        **_type(sketch, glyphs, box),
        **_surroundings(sketch, box),
    }


def _share(mask: Pixels) -> float:
    return cv2.countNonZero(mask) / mask.size if mask.size else 0.0


def _place(sketch: Sketch, box: list[int]) -> Measures:
    left, top, right, bottom = box
    page_height, page_width = sketch.ink.shape
    width, height = right - left, bottom - top
    margins = [
        left / page_width,
        top / page_height,
        1 - right / page_width,
        1 - bottom / page_height,
    ]
    return {
        "width": width / page_width,
        "height": height / page_height,
        "area": math.log(width * height / sketch.ink.size),
        "least_side": math.log(min(width, height) / sketch.type_size),
        "shape": math.log(width / height),
        "top": margins[1],
        "bottom": 1 - margins[3],
        "off_centre": abs(margins[0] - margins[2]),
        "margin": min(*margins, 0.15),
        "edges_touched": sum(margin < 0.012 for margin in margins),
    }


def _make_up(sketch: Sketch, inside: tuple[slice, slice]) -> Measures:
    masks = ("glyphs", "words", "prose", "strokes", "level", "upright", "curves", "tints")
    shares = {name: _share(getattr(sketch, name)[inside]) for name in masks}
    curves, strokes, words = sketch.curves[inside], sketch.strokes[inside], sketch.words[inside]
    height, width = curves.shape
    core = np.s_[height // 6 : height - height // 6, width // 6 : width - width // 6]
    by_row, by_column = strokes.mean(axis=1), strokes.mean(axis=0)
    return {
        **{name: math.sqrt(share) for name, share in shares.items()},
        "curve_amount": math.log1p(shares["curves"] * curves.size / sketch.type_size),
        "curved": shares["curves"] / (shares["strokes"] + 1e-3),
        "drawn": shares["strokes"] / (shares["strokes"] + shares["glyphs"] + 1e-3),
        "core_curves": math.sqrt(_share(curves[core])),
        "core_strokes": math.sqrt(_share(strokes[core])),
        "core_words": _share(words[core]),
        "core_tints": _share(sketch.tints[inside][core]),
        "curved_rows": curves.any(axis=1).mean(),
        "curved_columns": curves.any(axis=0).mean(),
        "wordless_rows": 1 - words.any(axis=1).mean(),
        "wordless_columns": 1 - words.any(axis=0).mean(),
        "full_rules": math.log1p(np.count_nonzero(np.diff(by_row > 0.8)) / 2),
        "full_uprights": math.log1p(np.count_nonzero(np.diff(by_column > 0.8)) / 2),
        "framed": min(e.max() for e in (by_row[:3], by_row[-3:], by_column[:3], by_column[-3:])),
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
    low_corners = np.r_[small[-corner:, :corner], small[-corner:, -corner:]]
    high_corners = np.r_[small[:corner, :corner], small[:corner, -corner:]]
    darkness = max(1 - float(small.mean()), 0.01)
    return {
        "darkness": math.sqrt(darkness),
        "ink": math.sqrt(_share(ink)),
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
        "upended": float((rest * rest[::-1]).mean()) / rest_energy,
        "low_corners": min((1 - low_corners.mean()) / darkness, 2),
        "high_corners": min((1 - high_corners.mean()) / darkness, 2),
        **_edges(grey, sketch.glyphs[inside]),
    }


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
        "shaded": _share(((stronger > 1) & (stronger < 12) & (apart > 0)).view(np.uint8)),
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


def _surroundings(sketch: Sketch, box: list[int]) -> Measures:
    left, top, right, bottom = box
    words, beside, reach = sketch.words, sketch.span(BESIDE), sketch.span(CAPTION_REACH)
    above, below = words[:top, left:right][::-1], words[bottom:, left:right]
    page_words = cv2.countNonZero(words) + 1
    measures = {
        "words_left": _share(words[top:bottom, max(left - beside, 0) : left]),
        "words_right": _share(words[top:bottom, right : right + beside]),
        "prose_over": math.sqrt(np.count_nonzero(sketch.prose[:top]) / words.size),
        "prose_under": math.sqrt(np.count_nonzero(sketch.prose[bottom:]) / words.size),
        "share_of_words_over": np.count_nonzero(words[:top]) / page_words,
        "share_of_words_under": np.count_nonzero(words[bottom:]) / page_words,
        "share_of_curves": cv2.countNonZero(sketch.curves[top:bottom, left:right])
        / (cv2.countNonZero(sketch.curves) + 1),
        # Display type is too large for glyphs, so it counts as curves.
        "curves_over": math.sqrt(_share(sketch.curves[:top, left:right])),
        "curves_under": math.sqrt(_share(sketch.curves[bottom:, left:right])),
    }
    for side, outwards in (("above", above), ("below", below)):
        filled = np.flatnonzero(outwards[: sketch.span(FAR)].sum(axis=1) > 2 * sketch.type_size)
        gap = filled[0] / sketch.type_size if len(filled) else FAR
        measures[f"gap_{side}"] = math.log1p(gap)
        measures[f"words_{side}"] = _share(outwards[:reach])
    return measures
