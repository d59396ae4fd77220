"""Sorts a page's connected marks of ink into glyphs and rules, leaving out dirt and pictures."""

import cv2
import numpy as np
from numpy.typing import NDArray

from engine.reading.connecting import connected_boxes
from engine.reading.paged import Pixels

SMALLEST_GLYPH_PX = 3
LARGEST_GLYPH_PX = 100


class Marks:
    """Bounding boxes in pixels, one mark at each index."""

    __slots__ = ("_all", "bottom", "height", "left", "middle", "right", "top", "width")

    def __init__(
        self, left: np.ndarray, top: np.ndarray, width: np.ndarray, height: np.ndarray
    ) -> None:
        right, bottom, middle = left + width, top + height, top + height // 2
        self._hold(np.array([left, top, width, height, right, bottom, middle]))

    def _hold(self, rows: NDArray[np.int32]) -> None:
        """As one array, since detectors choose among marks about a hundred times a page."""
        self._all = rows
        self.left, self.top, self.width, self.height = rows[0], rows[1], rows[2], rows[3]
        self.right, self.bottom, self.middle = rows[4], rows[5], rows[6]

    def __len__(self) -> int:
        return len(self.left)

    def __getitem__(self, chosen: np.ndarray | slice) -> "Marks":
        marks = Marks.__new__(Marks)
        if isinstance(chosen, slice):
            marks._hold(self._all[:, chosen])
        else:
            marks._hold(self._all.take(chosen.nonzero()[0] if chosen.dtype == bool else chosen, 1))
        return marks

    def order_within(self, groups: np.ndarray) -> np.ndarray:
        """Their indexes by group, and then from the left, in a fraction of `np.lexsort`'s time."""
        places = groups.astype(np.int64) * (int(self.left.max(initial=0)) + 1) + self.left
        return np.sort(places * len(self) + np.arange(len(self))) % len(self)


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
    if not plausible:
        return 0.0
    # The median, weighted by width so that a dusty page's specks do not outvote its letters.
    totals = np.bincount(plausible.height, np.minimum(plausible.width, plausible.height)).cumsum()
    half = totals[-1] / 2
    return float(totals.searchsorted(half) + totals.searchsorted(half, "right")) / 2


def connected_marks(ink: Pixels) -> Marks:
    """As OpenCV's statistics give them, in a fraction of the time."""
    left, top, right, bottom = connected_boxes(ink)
    return Marks(left, top, right - left, bottom - top)


def row_sums(image: np.ndarray) -> NDArray[np.int32]:
    """Of bytes, several times as fast as NumPy's."""
    if not image.size:
        return np.zeros(len(image), np.int32)
    return np.asarray(cv2.reduce(image, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S), np.int32).ravel()


def column_sums(image: np.ndarray) -> NDArray[np.int32]:
    if not image.size:
        return np.zeros(image.shape[1], np.int32)
    return np.asarray(cv2.reduce(image, 0, cv2.REDUCE_SUM, dtype=cv2.CV_32S), np.int32).ravel()


def rows_with_runs(mask: np.ndarray, length_px: int) -> np.ndarray:
    """The rows of which eroding by this length may leave something, at a fraction of its cost."""
    # Erosion takes all beyond the sides to be set. Wherever a run starts, it fills so many bytes.
    reach, filled = length_px // 2, (length_px - 7) // 8
    if filled < 1:
        return np.arange(len(mask))
    framed = cv2.copyMakeBorder(mask, 0, 0, reach, reach, cv2.BORDER_CONSTANT, value=1)
    is_full = np.packbits(np.asarray(framed, np.uint8), axis=1) == 255
    for _ in range(filled - 1):
        is_full = is_full[:, 1:] & is_full[:, :-1]
    return np.flatnonzero(is_full.any(axis=1))


def project(starts: np.ndarray, ends: np.ndarray, weights: np.ndarray, length: int) -> np.ndarray:
    """At each pixel along one axis, the summed weight of the marks that cover it."""
    steps = np.bincount(starts, weights, length + 1) - np.bincount(ends, weights, length + 1)
    return steps.cumsum()[:length]


def run_starts(values: np.ndarray) -> np.ndarray:
    """Whether each value differs from the one before it, as the first does."""
    starts = np.ones(len(values), bool)
    starts[1:] = values[1:] != values[:-1]
    return starts


def spans(flags: np.ndarray) -> np.ndarray:
    """The start and end of each run of true values."""
    padded = np.zeros(len(flags) + 2, bool)
    padded[1:-1] = flags
    return (padded[1:] != padded[:-1]).nonzero()[0].reshape(-1, 2)


def run_lengths(starts: np.ndarray, end: int) -> np.ndarray:
    return np.concatenate([starts[1:], [end]]) - starts


def ranked(values: np.ndarray, share: float = 0.5) -> float:
    """The value with this share of the others below it, in a tenth of `np.quantile`'s time."""
    ordered = values.copy()
    ordered.sort()
    return float(ordered[round(share * (len(values) - 1))])
