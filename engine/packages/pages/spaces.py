"""Compares a text with a picture by where the spaces fall in their lines.

This needs no boxes and no reading, so it serves plain text, and boxes that are to another scale.
"""

import math
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from engine.packages.pages.printing import Print, Row, in_columns
from engine.text.layer import Layer, Line
from engine.text.places import runs_leftwards

# Each line is cut into so many parts, of which those with a space are marked.
PARTS = 128
MOST_LINES = 120
LEAST_WORDS, MOST_CHARACTERS = 4, 140
# In usual heights of a glyph.
SHORTEST_ROW, NARROWEST_SPACE = 14, 0.3
# Lines that have nothing in common correlate by chance up to about this.
CHANCE = 0.25
SKIPPING_COST = 0.1
NARROW, WIDE = frozenset("iljtfrſI.,;:!'’|()/-"), frozenset("mwMW—")


def spaces_in_print(page: Print) -> bytes:
    rows = [row for row in page.rows if row.right - row.left >= SHORTEST_ROW * page.glyph_px]
    return _packed(_in_row(row, page.glyph_px) for row in in_columns(rows, page.glyph_px))


def spaces_in_text(layer: Layer) -> bytes:
    return _packed(_in_line(line) for line in layer.lines if len(line.text) <= MOST_CHARACTERS)


def line_count(spaces: bytes) -> int:
    return len(spaces) * 8 // PARTS


def _packed(lines: Iterable[NDArray]) -> bytes:
    kept = [places for places in lines if len(places) >= LEAST_WORDS - 1][:MOST_LINES]
    marks = np.zeros((len(kept), PARTS), bool)
    for line, places in zip(marks, kept, strict=True):
        line[(places * PARTS).astype(int).clip(0, PARTS - 1)] = True
    return np.packbits(marks).tobytes()


def _in_row(row: Row, glyph_px: float) -> NDArray:
    ends, starts = np.maximum.accumulate(row.glyphs.right)[:-1], row.glyphs.left[1:]
    gaps = starts - ends
    # Letters may stand apart too, so a space is measured against the row's own wide gaps.
    wide = np.sort(gaps)[-min(4, len(gaps))]
    is_space = gaps >= max(NARROWEST_SPACE * glyph_px, 0.55 * wide)
    return ((starts + ends)[is_space] / 2 - row.left) / (row.right - row.left)


def _in_line(line: Line) -> NDArray:
    boxes = sorted(word.box for word in line.words if word.box and word.text.strip())
    if len(boxes) >= LEAST_WORDS and boxes[0].x0 < boxes[-1].x0:
        left, _, right, _ = np.array(boxes).T
        return ((left[1:] + right[:-1]) / 2 - left[0]) / (right.max() - left[0])
    ends = np.cumsum([sum(map(_width, word)) + 1 for word in line.text.split()])
    places = (ends[:-1] - 0.5) / max(ends[-1] - 1, 1)
    return 1 - places if runs_leftwards(line.text) else places


@lru_cache(maxsize=4096)
def _width(character: str) -> float:
    if unicodedata.category(character) in ("Mn", "Cf"):
        return 0
    if character in NARROW:
        return 0.62
    return 1.5 if character in WIDE or character.isupper() else 1


def profiles(spaces: bytes) -> NDArray[np.float32]:
    """A row for each line, of which the product of two is their correlation."""
    marks = np.unpackbits(np.frombuffer(spaces, np.uint8)).reshape(-1, PARTS).astype(np.float32)
    if not spaces:
        return marks
    # Less a wider blur, since every line has spaces all along it.
    near, far = (cv2.GaussianBlur(marks, (31, 1), sigma) for sigma in (1.5, 5))
    waves = near - far
    return np.asarray(waves / np.linalg.norm(waves, axis=1, keepdims=True).clip(1e-6), np.float32)


def agreement(text: NDArray, picture: NDArray) -> float:
    """Of the best run of lines that match in order, over what chance gives so many lines."""
    if not (len(text) and len(picture)):
        return 0.0
    skips = SKIPPING_COST * np.arange(len(picture) + 1)
    scores, best = np.zeros(len(picture) + 1), 0.0
    for gains in text @ picture.T - CHANCE:
        scores[1:] = np.maximum(scores[:-1] + gains, scores[1:] - SKIPPING_COST).clip(0)
        scores = np.maximum.accumulate(scores + skips) - skips
        best = max(best, scores.max())
    return float(best) / (0.3 * math.log(2 + len(text) * len(picture)))
