"""Finds close-set figures, which run together into long cells but stand exactly in stripes."""

import cv2
import numpy as np

from engine.pages.tables.boxes import InkSums
from engine.reading.marks import Marks

# In glyph heights: in a shorter stretch, words agree by chance.
SHORTEST = 12
# Each line is compared with this many of the long cells that follow it.
FOLLOWING = 3
MOST_LINES = 300
STEP_PX = 2
# The correlation of two lines' ink, which in prose is near 0.
ALIKE = 0.4
# A few lines of any page may agree.
FEWEST_LINES = 7


def find_striped(cells: Marks, sums: InkSums, glyph_px: float) -> np.ndarray:
    """Whether each cell's ink falls under or over that of another. They are in order downwards."""
    is_striped = np.zeros(len(cells), bool)
    long = np.flatnonzero(cells.width > SHORTEST * glyph_px)[:MOST_LINES]
    if len(long) < FEWEST_LINES:
        return is_striped
    lines = cells[long]
    across = slice(lines.left.min(), lines.right.max(), STEP_PX)
    x = np.arange(across.start, across.stop, STEP_PX, dtype=np.int32)
    profiles = sums.along(lines.top, lines.bottom, across).astype(np.float32)
    within = ((lines.left[:, None] <= x[:-1]) & (x[1:] <= lines.right[:, None])).astype(np.float32)
    ripples = (profiles - cv2.blur(profiles, (round(3 * glyph_px / STEP_PX) | 1, 1))) * within
    for step in range(1, FOLLOWING + 1):
        shared = within[step:] * within[:-step]
        upper, lower = ripples[:-step] * shared, ripples[step:] * shared
        sizes = np.sqrt(np.vecdot(upper, upper) * np.vecdot(lower, lower))
        agree = np.vecdot(upper, lower) > ALIKE * sizes
        agree &= STEP_PX * shared.sum(axis=1) > SHORTEST * glyph_px
        is_striped[long[step:][agree]] = is_striped[long[:-step][agree]] = True
    return is_striped & (np.count_nonzero(is_striped) >= FEWEST_LINES)
