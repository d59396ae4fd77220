"""Boxes. An array has one to a row: left, top, right and bottom."""

import cv2
import numpy as np

from engine.reading.marks import Marks
from engine.reading.paged import Pixels

# Left, top, right and bottom, in pixels.
Region = tuple[int, int, int, int]


class InkSums:
    """Counts the ink in any number of rectangles at once."""

    def __init__(self, ink: Pixels) -> None:
        self._sums = cv2.integral(ink)

    def within(
        self, left: np.ndarray, top: np.ndarray, right: np.ndarray, bottom: np.ndarray
    ) -> np.ndarray:
        sums, (rows, columns) = self._sums, self._sums.shape
        left, right = (np.minimum(np.maximum(x, 0), columns - 1) for x in (left, right))
        top, bottom = (np.minimum(np.maximum(y, 0), rows - 1) for y in (top, bottom))
        return sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]

    def along(self, top: np.ndarray, bottom: np.ndarray, x: slice) -> np.ndarray:
        """For each band of the page, the ink between each of these places and the next."""
        up_to = self._sums[bottom, x] - self._sums[top, x]
        return up_to[:, 1:] - up_to[:, :-1]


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


def connected_groups(linked: np.ndarray) -> list[np.ndarray]:
    """The connected groups of a small graph."""
    group = np.arange(len(linked))
    while not np.array_equal(group, lowest := np.where(linked, group, len(group)).min(axis=1)):
        group = lowest[lowest]
    return [np.flatnonzero(group == number) for number in sorted(set(group.tolist()))]
