"""Sorts a page's connected marks of ink into glyphs and rules, leaving out dirt and pictures."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from engine.reading.paged import Pixels

SMALLEST_GLYPH_PX = 3
LARGEST_GLYPH_PX = 100


@dataclass(frozen=True)
class Marks:
    """Bounding boxes in pixels, one mark at each index."""

    left: NDArray[np.int32]
    top: NDArray[np.int32]
    width: NDArray[np.int32]
    height: NDArray[np.int32]

    def __len__(self) -> int:
        return len(self.left)

    def __getitem__(self, chosen: np.ndarray | slice) -> "Marks":
        return Marks(self.left[chosen], self.top[chosen], self.width[chosen], self.height[chosen])

    @property
    def right(self) -> NDArray[np.int32]:
        return self.left + self.width

    @property
    def bottom(self) -> NDArray[np.int32]:
        return self.top + self.height

    @property
    def middle(self) -> NDArray[np.int32]:
        return self.top + self.height // 2


def find_glyphs_and_rules(ink: Pixels) -> tuple[Marks, Marks]:
    marks = connected_marks(ink)
    if not (usual := usual_height(marks)):
        return marks[:0], marks[:0]
    is_rule = (marks.width > 3 * usual) & (
        marks.height < np.maximum(0.45 * usual, marks.width / 25)
    )
    is_glyph = (
        (marks.height >= max(SMALLEST_GLYPH_PX, 0.4 * usual))
        & (marks.height < 3.5 * usual)
        & (marks.width < 15 * usual)
        & ~is_rule
    )
    return marks[is_glyph], marks[is_rule]


def usual_height(marks: Marks) -> float:
    """Of a glyph, or 0 if none of them could be one."""
    plausible = marks[(marks.height > SMALLEST_GLYPH_PX) & (marks.height < LARGEST_GLYPH_PX)]
    # Weighted by width, so that a dusty page's specks do not outvote its letters.
    heights = np.repeat(plausible.height, np.minimum(plausible.width, plausible.height))
    return float(np.median(heights)) if plausible else 0.0


def connected_marks(ink: Pixels) -> Marks:
    # Short labels take half the time. Only ink with none above or to its left starts a label.
    most_labels = np.count_nonzero(ink[1:, 1:] > ink[:-1, 1:] | ink[1:, :-1]) + sum(ink.shape)
    label_type = cv2.CV_16U if most_labels < 2**16 - 1 else cv2.CV_32S
    _, _, statistics, _ = cv2.connectedComponentsWithStats(ink, connectivity=8, ltype=label_type)
    return Marks(*statistics[1:, :4].T.astype(np.int32))


def project(starts: np.ndarray, ends: np.ndarray, weights: np.ndarray, length: int) -> np.ndarray:
    """At each pixel along one axis, the summed weight of the marks that cover it."""
    steps = np.bincount(starts, weights, length + 1) - np.bincount(ends, weights, length + 1)
    return steps.cumsum()[:length]


def ranked(values: np.ndarray, share: float = 0.5) -> float:
    """The value with this share of the others below it, in a tenth of `np.quantile`'s time."""
    return float(np.sort(values)[round(share * (len(values) - 1))])
