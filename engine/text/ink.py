"""What a page's picture shows of its text: whether it has ink, and how much of that is print."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from engine.geometry import Box
from engine.reading.paged import Pixels

# Ink is told from the page's own tone, since scanned paper is rarely white.
INK_CONTRAST = 32
# In fractions of the page's longer side.
LEAST_LETTER, GREATEST_LETTER, WIDEST_SPACE = 0.003, 0.06, 0.012
# A row of print has this many letters at least, and is this many times as long as it is tall.
ROW_LETTERS, ROW_SHAPE = 4, 4
# A patch is a few letters wide. Its tone counts a little, which decides for a picture or a blank.
PATCH_SAMPLES, TONE_VOTE = 12, 0.1


def paper_tone(pixels: Pixels) -> int:
    """The median."""
    samples = pixels[::4, ::4]
    return sum(_nth_tones(samples, [(samples.size - 1) // 2, samples.size // 2])) // 2


def ranked_tones(pixels: Pixels, *shares: float) -> list[int]:
    """The tone with each of these shares of the others below it."""
    return _nth_tones(pixels, [round(share * (pixels.size - 1)) for share in shares])


def _nth_tones(pixels: Pixels, ranks: list[int]) -> list[int]:
    """NumPy counts bytes faster than it sorts them."""
    return np.bincount(pixels.ravel()).cumsum().searchsorted(ranks, "right").tolist()


def as_positive(grey: Pixels) -> Pixels:
    """Dark on light, though microfilm is often scanned as a negative.

    Print covers less than its paper does, so a patch of it is on average nearer to the paper's
    tone. That holds on dark paper and within wide borders, where the page's own tone misleads.
    """
    samples = grey[::3, ::3]
    down, across = (side // PATCH_SAMPLES for side in samples.shape)
    if not down or not across:
        return grey
    whole = np.ascontiguousarray(samples[: down * PATCH_SAMPLES, : across * PATCH_SAMPLES])
    bands = whole.reshape(down, PATCH_SAMPLES, -1)

    def by_patch(reduce: np.ufunc, dtype: type = np.uint8) -> NDArray[np.int32]:
        # NumPy is slow along an array's last axis, so that one is turned before it is reduced.
        columns = np.ascontiguousarray(reduce.reduce(bands, axis=1, dtype=dtype).T)
        patches = reduce.reduce(columns.reshape(across, -1, down), axis=1, dtype=dtype)
        return np.ascontiguousarray(patches.T, np.int32)

    darkest, lightest = by_patch(np.minimum), by_patch(np.maximum)
    mean = by_patch(np.add, np.uint16) / PATCH_SAMPLES**2
    lean = (2 * mean - darkest - lightest) / (lightest - darkest + 1)
    votes = lean[lightest - darkest > INK_CONTRAST].sum() + TONE_VOTE * (mean / 127.5 - 1).sum()
    return grey if votes >= 0 else ~grey


def ink_of(pixels: Pixels) -> NDArray[np.bool_]:
    paper = paper_tone(pixels)
    return (pixels < max(paper - INK_CONTRAST, 0)) | (pixels > min(paper + INK_CONTRAST, 255))


def is_blank(pixels: Pixels, most_ink: float) -> bool:
    return bool(np.count_nonzero(ink_of(pixels)) <= most_ink * pixels.size)


def count_letters(grey: Pixels, outside: Iterable[Box]) -> int:
    """Roughly how many marks stand in rows as print does, across the page or down it."""
    import cv2  # Late, since most PDFs never need it.

    positive = grey if paper_tone(grey) >= 128 else ~grey
    ink = cv2.adaptiveThreshold(
        positive, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 31, 25
    )
    height, width = ink.shape
    for x0, y0, x1, y1 in outside:
        ink[int(y0 * height) : int(y1 * height) + 2, int(x0 * width) : int(x1 * width) + 2] = 0
    side, counts = max(ink.shape), []
    for view in (ink, np.ascontiguousarray(ink.T)):
        reach = np.ones((1, 1 + int(WIDEST_SPACE * side)), np.uint8)
        _, rows, shapes, _ = cv2.connectedComponentsWithStats(cv2.dilate(view, reach))
        lengths, heights = shapes[:, cv2.CC_STAT_WIDTH], shapes[:, cv2.CC_STAT_HEIGHT]
        # On average, each of a row's scan lines meets about one stroke a letter.
        starts = (view[:, 1:] > view[:, :-1]).astype(bool)
        letters = np.bincount(rows[:, 1:][starts], minlength=len(shapes)) / heights.clip(1)
        is_row = (heights >= LEAST_LETTER * side) & (heights <= GREATEST_LETTER * side)
        is_row &= (lengths >= ROW_SHAPE * heights) & (letters >= ROW_LETTERS)
        counts.append(int(letters[is_row].sum()))
    return max(counts)
