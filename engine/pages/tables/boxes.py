"""Compares boxes, held one to a row as left, top, right and bottom."""

import numpy as np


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
