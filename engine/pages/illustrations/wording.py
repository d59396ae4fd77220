"""Measures what a PDF's own type says of a region."""

from collections.abc import Sequence

import numpy as np

from engine.pages.captions import Subject, label_of
from engine.pages.tables.boxes import areas, shared_areas
from engine.text.printed import PrintedLine

NAMES = (
    *("figure_caption", "table_caption", "caption_under", "caption_inside"),
    *("typeset", "typeset_lines", "has_type"),
)
# As a share of the page's height.
CAPTION_REACH = 0.12
# No caption's label is longer.
OPENING = 40
# In its own heights: a caption further inside a region may have more of the picture beside it.
TRIMMED = 2


def measure_wording(lines: Sequence[PrintedLine], boxes: np.ndarray) -> np.ndarray:
    """A row of NAMES for each box. A page without type has zeros."""
    if not lines:
        return np.zeros((len(boxes), len(NAMES)))
    places = np.array([line.box for line in lines])
    shared = shared_areas(boxes, places)
    nearness = _nearness(boxes, places)
    openings = [
        line.text[:OPENING] if is_near and not line.text[:1].islower() else ""
        for line, is_near in zip(lines, nearness.max(axis=0), strict=True)
    ]
    captions = [
        [len(text) > 1 and bool(label_of(text, subject)) for text in openings]
        for subject in (Subject.ILLUSTRATION, Subject.TABLE)
    ]
    is_inside = shared > areas(places) / 2
    is_under = (places[:, 3] > boxes[:, 3:]) & ~is_inside
    return np.c_[
        *((nearness * is_caption).max(axis=1) for is_caption in captions),
        (nearness * is_under * captions[0]).max(axis=1),
        (is_inside & captions[0]).any(axis=1),
        np.sqrt((shared.sum(axis=1) / areas(boxes)).clip(0, 1)),
        np.log1p(is_inside.sum(axis=1)),
        np.ones(len(boxes)),
    ]


def without_captions(lines: Sequence[PrintedLine], boxes: np.ndarray) -> np.ndarray:
    """A short caption joins a figure as its labels do, but is no part of its picture."""
    trimmed, places = boxes.copy(), np.array([line.box for line in lines]).reshape(-1, 4)
    for box, index in np.argwhere(shared_areas(boxes, places) > areas(places) / 2):
        line, (_, top, _, bottom) = lines[index], trimmed[box]
        over, under, reach = line.box.y0 - top, bottom - line.box.y1, TRIMMED * line.box.height
        is_outermost = min(over, under) < reach < max(over, under)
        if is_outermost and label_of(line.text[:OPENING], Subject.ILLUSTRATION):
            if over > under:
                trimmed[box, 3] = min(bottom, line.box.y0)
            else:
                trimmed[box, 1] = max(top, line.box.y1)
    return trimmed


def _nearness(boxes: np.ndarray, places: np.ndarray) -> np.ndarray:
    """From 1, for a line that touches a box, to 0 for one that is too far over, under or aside."""
    gaps = np.maximum(boxes[:, None, :2] - places[:, 2:], places[:, :2] - boxes[:, None, 2:])
    return (1 - gaps.max(axis=2) / CAPTION_REACH).clip(0, 1)
