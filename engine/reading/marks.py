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
    """As OpenCV's statistics give them, but from the marks' corners and not from every pixel."""
    # It numbers marks by pairs of rows, so blank rows are left out in pairs, all but one a gap.
    framed = _framed(ink, (2, 2 + len(ink) % 2, 1, 1), 0)
    is_inked = row_sums(framed).reshape(-1, 2).sum(axis=1) > 0
    rows = np.flatnonzero(np.r_[True, is_inked[1:] | is_inked[:-1]].repeat(2))
    close, width = framed[rows], framed.shape[1]
    flat = close.ravel()
    # Ink with none above it or to its left, and ink with none below it or to its right.
    firsts = np.flatnonzero(flat[width:] > flat[:-width] | flat[width - 1 : -1]) + width
    lasts = np.flatnonzero(flat[:-width] > flat[width:] | flat[1 : 1 - width])
    label_type = cv2.CV_16U if len(firsts) < 2**16 - 1 else cv2.CV_32S
    count, labels = cv2.connectedComponents(close, connectivity=8, ltype=label_type)

    def furthest(extreme: np.ufunc, corners: np.ndarray, start: int) -> NDArray[np.int32]:
        marks, (y, x) = labels.ravel()[corners], np.divmod(corners, width)
        edges = np.full((2, count), start)
        extreme.at(edges[0], marks, x - 1)
        extreme.at(edges[1], marks, rows[y] - 2)
        return edges[:, 1:].astype(np.int32)

    starts, ends = furthest(np.minimum, firsts, framed.size), furthest(np.maximum, lasts, 0)
    return Marks(*starts, *(ends + 1 - starts))


def _framed(image: Pixels, widths_px: tuple[int, int, int, int], tone: int) -> Pixels:
    """At its top, bottom, left and right."""
    framed = cv2.copyMakeBorder(image, *widths_px, cv2.BORDER_CONSTANT, value=tone)
    return np.asarray(framed, np.uint8)


def row_sums(image: np.ndarray) -> NDArray[np.int32]:
    """Of bytes, several times as fast as NumPy's."""
    if not image.size:
        return np.zeros(len(image), np.int32)
    return np.asarray(cv2.reduce(image, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S), np.int32).ravel()


def rows_with_runs(mask: np.ndarray, length_px: int) -> np.ndarray:
    """The rows of which eroding by this length may leave something, at a fraction of its cost."""
    # Erosion takes all beyond the sides to be set. Wherever a run starts, it fills so many bytes.
    reach, filled = length_px // 2, (length_px - 7) // 8
    if filled < 1:
        return np.arange(len(mask))
    framed = _framed(mask, (0, 0, reach, reach), 1)
    is_full = np.packbits(framed, axis=1) == 255
    for _ in range(filled - 1):
        is_full = is_full[:, 1:] & is_full[:, :-1]
    return np.flatnonzero(is_full.any(axis=1))


def project(starts: np.ndarray, ends: np.ndarray, weights: np.ndarray, length: int) -> np.ndarray:
    """At each pixel along one axis, the summed weight of the marks that cover it."""
    steps = np.bincount(starts, weights, length + 1) - np.bincount(ends, weights, length + 1)
    return steps.cumsum()[:length]


def ranked(values: np.ndarray, share: float = 0.5) -> float:
    """The value with this share of the others below it, in a tenth of `np.quantile`'s time."""
    return float(np.sort(values)[round(share * (len(values) - 1))])
