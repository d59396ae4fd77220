"""Spans and boxes. An array has a box to a row: left, top, right and bottom."""

import numpy as np

from engine.reading.marks import Marks

# Left, top, right and bottom, in pixels.
Region = tuple[int, int, int, int]


def spans(flags: np.ndarray) -> np.ndarray:
    """The start and end of each run of true values."""
    padded = np.zeros(len(flags) + 2, bool)
    padded[1:-1] = flags
    return (padded[1:] != padded[:-1]).nonzero()[0].reshape(-1, 2)


def around(marks: Marks) -> Region:
    return marks.left.min(), marks.top.min(), marks.right.max(), marks.bottom.max()


def areas(boxes: np.ndarray) -> np.ndarray:
    return (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)


def shared_areas(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    starts = np.maximum(boxes[:, None, :2], others[:, :2])
    ends = np.minimum(boxes[:, None, 2:], others[:, 2:])
    return np.maximum(ends - starts, 0).prod(axis=2)


def overlaps(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Intersection over union, of each box with each of the others."""
    shared = shared_areas(boxes, others)
    return shared / (areas(boxes)[:, None] + areas(others) - shared)
