"""Turns a grey page into level black-and-white ink."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from engine.geometry import Box
from engine.reading.marks import row_sums
from engine.reading.paged import Pixels

# Pages are read at this size, where the type of a footnote is still about six pixels tall.
PAGE_PX = 1400
# The paper's tone is measured on a grid this coarse, over a window wider than any letter.
TONE_STEP_PX = 8
TONE_WINDOW = np.ones((5, 5), np.uint8)
# Otsu's method always finds two tones, even in the grain of a blank leaf.
PALEST_INK = 205
SKEW_STRIPS = 12
SKEW_SLOPES = np.tan(np.radians(sorted(np.linspace(-5, 5, 51), key=abs)))


@dataclass(frozen=True)
class PreparedPage:
    # 1 for ink and 0 for paper, turned so that the lines are level.
    ink: Pixels
    skew_degrees: float

    def levelled_alike(self, image: Pixels) -> Pixels:
        """Another image of the page as it was scanned, at any size, turned as `ink` was."""
        if not self.skew_degrees:
            return image
        turn, size = _turn(image, self.skew_degrees), image.shape[::-1]
        turned = cv2.warpAffine(image, turn, size, None, cv2.INTER_NEAREST, cv2.BORDER_REPLICATE)
        return np.asarray(turned, np.uint8)

    def on_original(self, left: float, top: float, right: float, bottom: float) -> Box:
        """The box on the page as it was scanned that holds this rectangle of `ink`."""
        return Box(*self.all_on_original(np.array([[left, top, right, bottom]]))[0].tolist())

    def all_on_original(self, rectangles: np.ndarray) -> np.ndarray:
        """The same for many, with a row for each."""
        turn = _turn(self.ink, -self.skew_degrees)
        corners = rectangles[:, [[0, 1], [0, 3], [2, 1], [2, 3]]]
        turned = (corners @ turn[:, :2].T + turn[:, 2]) / self.ink.shape[::-1]
        # NumPy is slow to reduce a short inner axis.
        turned = np.ascontiguousarray(turned.swapaxes(0, 1))
        return np.concatenate([turned.min(axis=0), turned.max(axis=0)], axis=1).clip(0, 1).round(4)


def prepare(grey: Pixels) -> PreparedPage:
    return levelled(binarise(flatten(grey)))


def levelled(ink: Pixels) -> PreparedPage:
    skew = measure_skew(ink)
    if skew:
        turned = cv2.warpAffine(ink, _turn(ink, skew), ink.shape[::-1], flags=cv2.INTER_NEAREST)
        ink = np.asarray(turned, np.uint8)
    return PreparedPage(ink, skew)


def flatten(grey: Pixels) -> Pixels:
    """Divide by the paper's tone, so that stains, shadows and most of a dark border turn white."""
    samples = np.ascontiguousarray(grey[::TONE_STEP_PX, ::TONE_STEP_PX])
    tone = cv2.blur(cv2.morphologyEx(samples, cv2.MORPH_CLOSE, TONE_WINDOW), (3, 3))
    if tone.min() == 255:
        # The paper of a bitonal scan or a typeset page is white already.
        return grey | np.uint8(1)
    paper = np.asarray(cv2.resize(tone, grey.shape[::-1], interpolation=cv2.INTER_LINEAR), np.uint8)
    # With the lowest bit set, black on black is a ratio of one rather than a division by zero.
    paper |= 1
    return np.asarray(cv2.divide(grey | 1, paper, paper, scale=255), np.uint8)


def binarise(flat: Pixels) -> Pixels:
    level, _ = cv2.threshold(flat[::3, ::3].copy(), 0, 1, cv2.THRESH_OTSU)
    _, ink = cv2.threshold(flat, min(level, PALEST_INK), 1, cv2.THRESH_BINARY_INV)
    return np.asarray(ink, np.uint8)


def measure_skew(ink: Pixels) -> float:
    """The angle by which lines fall to the right: the one that makes the sharpest projection.

    Sliding the projections of a few upright strips costs far less than turning the page.
    """
    height, width = ink.shape
    strip_px = width // SKEW_STRIPS
    if not strip_px:
        return 0.0
    pieces = ink[:, : strip_px * SKEW_STRIPS].reshape(-1, strip_px)
    strips = row_sums(pieces).reshape(height, SKEW_STRIPS).T.astype(np.uint16, order="C")
    offsets = (np.arange(SKEW_STRIPS) - (SKEW_STRIPS - 1) / 2) * strip_px
    shifts = np.rint(np.outer(SKEW_SLOPES, offsets)).astype(int)
    reach = int(shifts.max())
    padded = cv2.copyMakeBorder(strips, 0, 0, reach, reach, cv2.BORDER_REPLICATE)
    slid = np.lib.stride_tricks.sliding_window_view(padded, height, axis=1)
    projections = np.zeros((len(SKEW_SLOPES), height), np.uint16)
    for strip, by_slope in zip(slid, shifts.T + reach, strict=True):
        projections += strip[by_slope]
    sharpness = np.square(projections, dtype=np.float32).sum(axis=1)
    return math.degrees(math.atan(SKEW_SLOPES[sharpness.argmax()]))


def _turn(image: Pixels, degrees: float) -> np.ndarray:
    height, width = image.shape
    return cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
