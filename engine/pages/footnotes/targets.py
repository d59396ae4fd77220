"""Says which of a labelled page's blocks are its notes."""

import numpy as np

from engine.geometry import Box
from engine.pages.findings import Example
from engine.pages.footnotes.features import Features

# Intersection over union. Drawn boxes can be off by a line, which halves it for a short note.
LEAST_OVERLAP = 0.3
NEARLY_RIGHT = 0.7
# In heights of the page: about half a line.
SLACK = 0.008


def label_blocks(page: Example[Features]) -> np.ndarray:
    """1 for the notes, 0 for other blocks, and NaN for those that are neither right nor wrong."""
    features = page.features
    if not page.is_positive:
        return np.zeros(len(features))
    labels = np.full(len(features), np.nan)
    if not page.boxes:
        labels[features["contrast"].argmax()] = 1
        return labels
    for column in np.unique(features.columns):
        chosen = features.columns == column
        labels[chosen] = _label_column(features.boxes[chosen], page.boxes)
    return labels


def _label_column(blocks: np.ndarray, drawn: tuple[Box, ...]) -> np.ndarray:
    left, right = blocks[:, 0].min(), blocks[:, 2].max()
    inside = [box for box in drawn if min(box.x1, right) - max(box.x0, left) > 0.3 * box.width]
    if not inside:
        return np.zeros(len(blocks))
    notes = Box.around(inside)
    top, bottom = blocks[:, 1], blocks[:, 3]
    shared = (np.minimum(bottom, notes.y1) - np.maximum(top, notes.y0)).clip(0)
    overlap = shared / (bottom - top + notes.height - shared)
    # Of two blocks that overlap alike, the one that starts in the right place.
    best = (overlap - 10 * np.abs(top - notes.y0)).argmax()
    is_found = overlap[best] >= LEAST_OVERLAP or abs(top[best] - notes.y0) < SLACK
    starts_within = (top > notes.y0 - SLACK) & (top < notes.y1 - SLACK)
    labels = np.where(starts_within | (overlap > NEARLY_RIGHT), np.nan, 0)
    labels[best] = 1 if is_found else labels[best]
    return labels
