"""Compares a text with a picture by where the spaces, and the tall and hanging letters, fall.

This needs no boxes and no reading, so it serves plain text, and boxes that are to another scale.
"""

import math
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from engine.packages.pages.printing import Print, Row, in_columns
from engine.reading.marks import ranked
from engine.text.layer import Layer, Line
from engine.text.places import runs_leftwards

# Each line is cut into so many parts, marked for a space, a tall letter and a hanging one.
PARTS = 128
# With the count of its letters.
LINE = np.dtype([("marks", np.uint8, (3, PARTS // 8)), ("letters", np.uint8)])
MOST_LINES, MOST_CHARACTERS = 160, 140
# A line of prose has so many spaces.
FULL_LINE = 6
# In usual heights of a glyph.
NARROWEST_SPACE = 0.3
# Lines that have nothing in common correlate by chance up to about this.
CHANCE = 0.25
SKIPPING_COST = 0.05
# Letters touch and break, so a row has between so many glyphs for each that it is read as.
FEWEST_GLYPHS, MOST_GLYPHS = 0.3, 1.5
TALL, HANGING = frozenset("bdfhklſßбф!?()[]"), frozenset("gjpqyçQруф()[]")
# In heights of a small letter: how far a tall or a hanging one reaches beyond the others.
REACH = 0.22
# Of spaces, tall letters and hanging ones.
SHARES = np.array([0.5, 0.3, 0.2], np.float32)
# In letters: how far from its place a mark may be. No closer than so many parts, in a long line.
LEEWAY, LEAST_LEEWAY = np.array([0.6, 0.5, 0.6]), 1.2
# So many times as far, a mark counts against a match.
WIDER = 5
# A line with fewer matches more easily by chance.
ENOUGH_MARKS = 16
NARROW, WIDE = frozenset("iljtfrſI.,;:!'’|()/-"), frozenset("mwMW—")


def spaces_in_print(page: Print) -> bytes:
    rows = in_columns(page.rows, page.glyph_px)
    return _packed(
        ((_in_row(row, page.glyph_px), *_reaching_in_row(row)), len(row.glyphs)) for row in rows
    )


def spaces_in_text(layer: Layer) -> bytes:
    lines = (line for line in layer.lines if len(line.text) <= MOST_CHARACTERS)
    return _packed(
        ((_in_line(line), *_reaching_in_text(line.text)), sum(map(str.isalnum, line.text)))
        for line in lines
    )


def _packed(lines: Iterable[tuple[tuple[NDArray, ...], int]]) -> bytes:
    kept = list(islice((line for line in lines if len(line[0][0])), MOST_LINES))
    packed = np.zeros(len(kept), LINE)
    for index, (kinds, letters) in enumerate(kept):
        marks = np.zeros((len(kinds), PARTS), bool)
        for kind, places in enumerate(kinds):
            marks[kind, (places * PARTS).astype(int).clip(0, PARTS - 1)] = True
        packed[index] = np.packbits(marks, axis=1), min(letters, 255)
    return packed.tobytes()


def _unpacked(spaces: bytes) -> tuple[NDArray, NDArray]:
    lines = np.frombuffer(spaces, LINE)
    return np.unpackbits(lines["marks"], axis=2).astype(np.float32), lines["letters"].clip(1)


def full_lines(spaces: bytes) -> int:
    marks, letters = _unpacked(spaces)
    counts = marks[:, 0].sum(axis=1)
    # Leaders and the figures of a table have spaces too, but few letters between them.
    return int(np.count_nonzero((counts >= FULL_LINE) & (letters >= 3 * counts)))


def _in_row(row: Row, glyph_px: float) -> NDArray:
    ends, starts = np.maximum.accumulate(row.glyphs.right)[:-1], row.glyphs.left[1:]
    gaps = starts - ends
    # Letters may stand apart too, so a space is measured against the row's own wide gaps.
    wide = np.sort(gaps)[-min(4, 1 + len(gaps) // 10)]
    is_space = gaps >= max(NARROWEST_SPACE * glyph_px, 0.55 * wide)
    return ((starts + ends)[is_space] / 2 - row.left) / (row.right - row.left)


def _reaching_in_row(row: Row) -> tuple[NDArray, NDArray]:
    """The places of the tall glyphs, and of the hanging ones."""
    glyphs = row.glyphs
    places = ((glyphs.left + glyphs.right) / 2 - row.left) / (row.right - row.left)
    # A row may slope though its page is level.
    half = len(places) // 2
    rise = ranked(glyphs.bottom[half:]) - ranked(glyphs.bottom[:half])
    tops, feet = glyphs.top - 2 * rise * places, glyphs.bottom - 2 * rise * places
    top, foot = ranked(tops, 0.65), ranked(feet, 0.4)
    reach = REACH * (foot - top)
    is_letter = glyphs.height >= 0.8 * (foot - top)
    return places[is_letter & (tops < top - reach)], places[is_letter & (feet > foot + reach)]


def _reaching_in_text(text: str) -> tuple[NDArray, NDArray]:
    text = " ".join(text.split())
    widths, tall, hanging = np.array([*map(_shape, text)]).reshape(-1, 3).T
    places = (np.cumsum(widths) - widths / 2) / max(widths.sum(), 1)
    places = 1 - places if runs_leftwards(text) else places
    return places[tall > 0], places[hanging > 0]


@lru_cache(maxsize=4096)
def _shape(character: str) -> tuple[float, bool, bool]:
    is_tall = character in TALL or character.isupper() or character.isdigit()
    return _width(character), is_tall, character in HANGING


def _in_line(line: Line) -> NDArray:
    boxes = sorted(word.box for word in line.words if word.box and word.text.strip())
    if len(boxes) > 1 and boxes[0].x0 < boxes[-1].x0:
        left, _, right, _ = np.array(boxes).T
        return ((left[1:] + right[:-1]) / 2 - left[0]) / (right.max() - left[0])
    return spaces_by_letters(line.text)


def spaces_by_letters(text: str) -> NDArray:
    """Where they should fall, as shares of the line's length from its left."""
    ends = np.cumsum([sum(map(_width, word)) + 1 for word in text.split()])
    places = (ends[:-1] - 0.5) / max(ends[-1] - 1, 1)
    return 1 - places[::-1] if runs_leftwards(text) else places


@lru_cache(maxsize=4096)
def _width(character: str) -> float:
    if unicodedata.category(character) in ("Mn", "Cf"):
        return 0
    if character in NARROW:
        return 0.62
    return 1.5 if character in WIDE or character.isupper() else 1


def _waves(marks: NDArray, letters: NDArray) -> NDArray:
    """A row for each line, of which the product of two is their correlation."""
    sigmas = np.maximum(LEEWAY * PARTS / (1.2 * letters[:, None].clip(8)), LEAST_LEEWAY)
    falls = -2 * (np.pi * sigmas[..., None] * np.fft.rfftfreq(PARTS)) ** 2
    # Less a wider blur, since every line has marks all along it.
    waves = np.fft.irfft(np.fft.rfft(marks) * (np.exp(falls) - np.exp(WIDER**2 * falls)))
    waves *= np.sqrt(SHARES)[:, None] / np.linalg.norm(waves, axis=2, keepdims=True).clip(1e-6)
    waves = waves.reshape(len(marks), -1)
    return waves / np.linalg.norm(waves, axis=1, keepdims=True).clip(1e-6)


def agreement(text: bytes, picture: bytes, *, is_turned: bool = False) -> float:
    """Of the best run of lines that match in order, over what chance gives so many lines."""
    if not (text and picture):
        return 0.0
    (lines, letters), (rows, glyphs) = _unpacked(text), _unpacked(picture)
    if is_turned:
        rows, glyphs = rows[::-1, [0, 2, 1], ::-1], glyphs[::-1]
    glyphs_a_letter = glyphs / letters[:, None]
    are_as_long = (glyphs_a_letter >= FEWEST_GLYPHS) & (glyphs_a_letter <= MOST_GLYPHS)
    weights = np.minimum.outer(lines.sum(axis=(1, 2)), rows.sum(axis=(1, 2)))
    weights = np.sqrt(weights / ENOUGH_MARKS).clip(0, 1)
    skips = SKIPPING_COST * np.arange(len(rows) + 1)
    scores, best = np.zeros(len(rows) + 1), 0.0
    for gains in weights * (
        are_as_long * (_waves(lines, letters) @ _waves(rows, glyphs).T) - CHANCE
    ):
        scores[1:] = np.maximum(scores[:-1] + gains, scores[1:] - SKIPPING_COST).clip(0)
        scores = np.maximum.accumulate(scores + skips) - skips
        best = max(best, scores.max())
    return float(best) / (0.3 * math.log(10 + len(lines) * len(rows)))
