"""Finds level and upright printed rules, even where they are joined into a grid."""

import cv2
import numpy as np

from engine.reading.marks import Marks, row_sums
from engine.reading.paged import Pixels

# Along a rule the ink is read in steps of this length, the bits of a byte, each unbroken or not.
STEP_PX = 8
# In glyph heights: longer than any dash, and taller than any bracket.
SHORTEST_LEVEL = 4.5
SHORTEST_UPRIGHT = 3.0
BORDER_REACH, SHORTEST_BORDER = 0.08, 0.8


def find_rules(ink: Pixels, glyph_px: float) -> tuple[Marks, Marks]:
    """The level rules and the upright ones."""
    height, width = ink.shape
    bits = np.packbits(ink[: height - height % STEP_PX], axis=1)
    # Thickening the ink across a rule lets it waver by a pixel.
    row_pairs = bits[::2] | bits[1::2]
    # A rule may run off the page, into the spare bits of the last byte.
    row_pairs[:, -1] |= (1 << -width % STEP_PX) - 1
    level = (row_pairs[:, : (width + STEP_PX // 2 - 1) // STEP_PX] == 255).view(np.uint8)
    widened = bits[::2] | bits[::2] >> 1
    widened[:, 1:] |= bits[::2, :-1] << STEP_PX - 1
    unbroken = np.bitwise_and.reduce(widened.reshape(-1, STEP_PX // 2, bits.shape[1]), axis=1)
    upright = np.ascontiguousarray(np.unpackbits(unbroken, axis=1)[:, :width:2].T)

    left, top, length, thickness = _strokes(level, SHORTEST_LEVEL * glyph_px, glyph_px)
    level_rules = Marks(left, top, length, thickness)
    top, left, length, thickness = _strokes(upright, SHORTEST_UPRIGHT * glyph_px, glyph_px)
    upright_rules = Marks(left, top, thickness, length)
    return (
        level_rules[~_is_border(level_rules.top / height, level_rules.width / width)],
        upright_rules[~_is_border(upright_rules.left / width, upright_rules.height / height)],
    )


def _is_border(position: np.ndarray, length: np.ndarray) -> np.ndarray:
    """The edge of the leaf against a dark ground leaves a long line. Both are in page sides."""
    return (np.minimum(position, 1 - position) < BORDER_REACH) & (length > SHORTEST_BORDER)


def _strokes(steps: np.ndarray, shortest_px: float, glyph_px: float) -> np.ndarray:
    """Of each thin run along the rows: where it starts along and across, its length and width."""
    run = np.ones((1, max(3, round(shortest_px / STEP_PX)) | 1), np.uint8)
    rows = np.flatnonzero(row_sums(steps) >= run.size)
    if not len(rows):
        return np.zeros((4, 0), np.int32)
    cores = cv2.erode(steps[rows], run, borderValue=(0,))
    if not cv2.countNonZero(cores):
        return np.zeros((4, 0), np.int32)
    mended = np.zeros(steps.shape, np.uint8)
    mended[rows] = cv2.morphologyEx(
        cv2.dilate(cores, run), cv2.MORPH_CLOSE, np.ones((1, 3), np.uint8)
    )
    outlines, _ = cv2.findContours(mended, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    boxes = np.array([cv2.boundingRect(outline) for outline in outlines]).reshape(-1, 4)
    boxes = (boxes * (STEP_PX, 2, STEP_PX, 2)).astype(np.int32)
    return boxes[boxes[:, 3] <= np.maximum(0.7 * glyph_px, boxes[:, 2] / 30)].T
