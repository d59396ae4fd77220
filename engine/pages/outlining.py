"""Picks one box for each table or illustration, among the many regions that lie on it."""

import numpy as np

from engine.geometry import Box
from engine.pages.tables.boxes import areas, shared_areas

# No threshold is lower, so a further box that is less likely would never be shown.
LEAST_FURTHER = 0.05
# Two boxes are of one thing if they share this much of the smaller.
SAME_THING = 0.3


def contenders(chances: np.ndarray) -> np.ndarray:
    """Whether each region may be shown."""
    return chances >= min(LEAST_FURTHER, chances.max())


def outline(boxes: np.ndarray, chances: np.ndarray, fits: np.ndarray) -> list[tuple[Box, float]]:
    """From the top. The likeliest region left gives its chance to the best fit on its place."""
    is_open, sizes = contenders(chances), areas(boxes)
    clashes = shared_areas(boxes, boxes) >= SAME_THING * np.minimum.outer(sizes, sizes)
    outlined = []
    for likeliest in np.argsort(-chances, kind="stable"):
        if is_open[likeliest]:
            chosen = np.where(is_open & clashes[likeliest], fits, -1).argmax()
            outlined.append((Box(*boxes[chosen].tolist()), float(chances[likeliest])))
            is_open &= ~clashes[chosen]
    return sorted(outlined, key=lambda one: (one[0].y0, one[0].x0))
