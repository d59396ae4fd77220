"""Measures what a PDF's own type says of a region."""

from collections.abc import Sequence

import numpy as np

from engine.pages.captions import Subject, label_of
from engine.pages.tables.boxes import areas, shared_areas
from engine.text.printed import PrintedLine

NAMES = ("figure_caption", "table_caption", "typeset", "typeset_lines")
# As a share of the page's height.
CAPTION_REACH = 0.12
# No caption's label is longer.
OPENING = 40


def measure_wording(lines: Sequence[PrintedLine], boxes: np.ndarray) -> np.ndarray:
    """A row of NAMES for each box. A page without type has zeros."""
    if not lines:
        return np.zeros((len(boxes), len(NAMES)))
    places = np.array([line.box for line in lines])
    shared = shared_areas(boxes, places)
    nearness = _nearness(boxes, places)
    is_near = nearness.any(axis=0)
    captions = [
        [
            near and bool(label_of(line.text[:OPENING], subject))
            for line, near in zip(lines, is_near, strict=True)
        ]
        for subject in (Subject.ILLUSTRATION, Subject.TABLE)
    ]
    return np.c_[
        *((nearness * is_caption).max(axis=1) for is_caption in captions),
        np.sqrt((shared.sum(axis=1) / areas(boxes)).clip(0, 1)),
        np.log1p((shared > areas(places) / 2).sum(axis=1)),
    ]


def _nearness(boxes: np.ndarray, places: np.ndarray) -> np.ndarray:
    """From 1, for a line that touches a box, to 0 for one that is too far over, under or aside."""
    gaps = np.maximum(boxes[:, None, :2] - places[:, 2:], places[:, :2] - boxes[:, None, 2:])
    return (1 - gaps.max(axis=2) / CAPTION_REACH).clip(0, 1)
