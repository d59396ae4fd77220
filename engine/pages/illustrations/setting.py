"""Measures where a region stands and what surrounds it, from the image alone."""

import math

import cv2
import numpy as np

from engine.pages.illustrations.proposals import EDGE
from engine.pages.illustrations.sketch import Measures, Sketch, share
from engine.pages.tables.boxes import areas, shared_areas
from engine.reading.marks import Marks, ranked, row_sums

# In glyph heights.
BESIDE, CAPTION_REACH, FAR = 5, 6, 30
RINGS = {"near": 1.5, "far": 7}
NESTING = ("share_of_holder", "largest_part", "holders", "parts")


def measure_setting(sketch: Sketch, box: list[int]) -> Measures:
    return _place(sketch, box) | _rim(sketch, box) | _surroundings(sketch, box)


def measure_page(sketch: Sketch, glyphs: Marks) -> Measures:
    """What tells a title page, whose picture is the printer's device, from a page of text."""
    heights = glyphs.height if glyphs else np.ones(1)
    rows = sketch.words[row_sums(sketch.words) > 3 * sketch.type_size]
    starts, ends = rows.argmax(axis=1), rows.shape[1] - rows[:, ::-1].argmax(axis=1)
    ragged = centred = 0.0
    if len(rows):
        is_indented = abs(starts - ranked(starts, 0.3)) > 2 * sketch.type_size
        is_centred = abs(starts + ends - ranked(starts + ends)) < 4 * sketch.type_size
        ragged, centred = is_indented.mean(), (is_indented & is_centred).mean()
    return {
        "page_glyphs": math.log1p(len(glyphs)),
        "page_type": math.log(ranked(heights)),
        "page_display_type": math.log(ranked(heights, 0.95) / ranked(heights)),
        "page_ragged": ragged,
        "page_centred": centred,
        "page_rules": math.sqrt(share(sketch.level) + share(sketch.upright)),
    }


def measure_nesting(boxes: np.ndarray) -> np.ndarray:
    """A row of NESTING for each of a page's regions."""
    sizes = areas(boxes)
    is_in = (shared_areas(boxes, boxes) > 0.9 * sizes[:, None]) & ~np.eye(len(boxes), dtype=bool)
    shares = is_in * sizes[:, None] / sizes
    counts = np.log1p([is_in.sum(axis=1), is_in.sum(axis=0)])
    return np.column_stack([shares.max(axis=1), shares.max(axis=0), *counts])


def _place(sketch: Sketch, box: list[int]) -> Measures:
    left, top, right, bottom = box
    page_height, page_width = sketch.ink.shape
    width, height = right - left, bottom - top
    start, end = sketch.text_span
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
        # Ornaments are centred on the text, and the leaf's edge lies outside it.
        "off_text_centre": math.sqrt(abs(left + right - start - end) / page_width),
        "within_text": max(min(right, end) - max(left, start), 0) / width,
        "margin": min(*margins, 0.15),
        "edges_touched": sum(margin < EDGE for margin in margins),
    }


def _rim(sketch: Sketch, box: list[int]) -> Measures:
    """A whole picture has clear paper around it, and a photograph fills its rectangle."""
    left, top, right, bottom = box
    inside = np.s_[top:bottom, left:right]
    measures = {}
    for name, reach in RINGS.items():
        around = _widened(box, sketch.span(reach))
        ring = sketch.ink[around].size - sketch.ink[inside].size + 1
        for kind in ("strokes", "tints", "words", "prose"):
            mask = getattr(sketch, kind)
            amount = cv2.countNonZero(mask[around]) - cv2.countNonZero(mask[inside])
            measures[f"{kind}_{name}"] = math.sqrt(amount / ring)
    tints, words, depth = sketch.tints[inside], sketch.words[inside], sketch.span(1)
    sides = sorted(map(share, (tints[1:3], tints[-3:-1], tints[:, 1:3], tints[:, -3:-1])))
    return measures | {
        "least_tinted_side": sides[0],
        "most_tinted_side": sides[-1],
        "words_at_top": share(words[:depth]),
        "words_at_foot": share(words[-depth:]),
    }


def _surroundings(sketch: Sketch, box: list[int]) -> Measures:
    left, top, right, bottom = box
    words, beside, reach = sketch.words, sketch.span(BESIDE), sketch.span(CAPTION_REACH)
    above, below = words[:top, left:right][::-1], words[bottom:, left:right]
    around = _widened(box, beside)
    page_words = cv2.countNonZero(words) + 1
    measures = {
        # A part of a table has the table's rules around it.
        "level_around": math.sqrt(share(sketch.level[around])),
        "upright_around": math.sqrt(share(sketch.upright[around])),
        "words_left": share(words[top:bottom, max(left - beside, 0) : left]),
        "words_right": share(words[top:bottom, right : right + beside]),
        "prose_over": math.sqrt(np.count_nonzero(sketch.prose[:top]) / words.size),
        "prose_under": math.sqrt(np.count_nonzero(sketch.prose[bottom:]) / words.size),
        "share_of_words_over": np.count_nonzero(words[:top]) / page_words,
        "share_of_words_under": np.count_nonzero(words[bottom:]) / page_words,
        "share_of_curves": cv2.countNonZero(sketch.curves[top:bottom, left:right])
        / (cv2.countNonZero(sketch.curves) + 1),
        # Display type is too large for glyphs, so it counts as curves.
        "curves_over": math.sqrt(share(sketch.curves[:top, left:right])),
        "curves_under": math.sqrt(share(sketch.curves[bottom:, left:right])),
    }
    for side, outwards in (("above", above), ("below", below)):
        filled = np.flatnonzero(row_sums(outwards[: sketch.span(FAR)]) > 2 * sketch.type_size)
        gap = filled[0] / sketch.type_size if len(filled) else FAR
        measures[f"gap_{side}"] = math.log1p(gap)
        measures[f"words_{side}"] = share(outwards[:reach])
        # A caption is a short line.
        first_line = outwards[filled[0] :][: sketch.span(1)] if len(filled) else outwards[:0]
        line = first_line.max(axis=0, initial=0)
        measures[f"line_{side}"] = share(line)
        indents = line.argmax(), line[::-1].argmax()
        measures[f"indent_{side}"] = min(indents) / len(line) / (1 + gap / CAPTION_REACH)
    return measures


def _widened(box: list[int], reach: int) -> tuple[slice, slice]:
    left, top, right, bottom = box
    return np.s_[max(top - reach, 0) : bottom + reach, max(left - reach, 0) : right + reach]
