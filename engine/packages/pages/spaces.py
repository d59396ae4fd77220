"""Compares a text with a picture by where the spaces, and the tall and hanging letters, fall.

This needs no boxes and no reading, so it serves plain text, and boxes that are to another scale.
"""

import math
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice, pairwise

import numpy as np
from numpy.typing import NDArray

from engine.packages.pages.printing import Print, Row, glyphs_of, in_columns
from engine.text.bidi import runs_leftwards
from engine.text.layer import Layer, Line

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
    if not page.rows:
        return b""
    rows = _Rows(in_columns(page.rows, page.glyph_px))
    kinds = rows.spaces(page.glyph_px), *rows.reaching()
    marks = np.zeros((len(rows.counts), len(kinds), PARTS), bool)
    for kind, (is_marked, places) in enumerate(kinds):
        marks[is_marked.nonzero()[0], kind, _parts(places[is_marked])] = True
    return _packed(marks, rows.counts.ravel())


def spaces_in_text(layer: Layer) -> bytes:
    short = (line for line in layer.lines if len(line.text) <= MOST_CHARACTERS)
    spaced = ((line, spaces) for line in short if len(spaces := _in_line(line)))
    if not (lines := list(islice(spaced, MOST_LINES))):
        return b""
    places = [one for line, spaces in lines for one in (spaces, *_reaching_in_text(line.text))]
    marks = np.zeros((len(places), PARTS), bool)
    marks[np.arange(len(places)).repeat([*map(len, places)]), _parts(np.concatenate(places))] = True
    letters = np.array([sum(map(str.isalnum, line.text)) for line, _ in lines])
    return _packed(marks.reshape(len(lines), -1, PARTS), letters)


def _parts(places: NDArray) -> NDArray:
    return (places * PARTS).astype(int).clip(0, PARTS - 1)


def _packed(marks: NDArray[np.bool_], letters: NDArray) -> bytes:
    """The first lines that have a space."""
    kept = np.flatnonzero(marks[:, 0].any(axis=1))[:MOST_LINES]
    packed = np.zeros(len(kept), LINE)
    packed["marks"], packed["letters"] = (
        np.packbits(marks[kept], axis=2),
        letters[kept].clip(0, 255),
    )
    return packed.tobytes()


def _unpacked(spaces: bytes) -> tuple[NDArray, NDArray]:
    lines = np.frombuffer(spaces, LINE)
    return np.unpackbits(lines["marks"], axis=2).astype(np.float32), lines["letters"].clip(1)


def full_lines(spaces: bytes) -> int:
    marks, letters = _unpacked(spaces)
    counts = marks[:, 0].sum(axis=1)
    # Leaders and the figures of a table have spaces too, but few letters between them.
    return int(np.count_nonzero((counts >= FULL_LINE) & (letters >= 3 * counts)))


class _Rows:
    """Glyphs' edges in tables that have a line for each row, so that all are measured at once."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.counts = np.array([[len(row.glyphs)] for row in rows])
        self.is_glyph = np.arange(self.counts.max()) < self.counts
        sides = np.zeros((4, *self.is_glyph.shape))
        glyphs = glyphs_of(rows)
        sides[:, self.is_glyph] = glyphs.left, glyphs.top, glyphs.right, glyphs.bottom
        self.left, self.top, self.right, self.bottom = sides

    def spaces(self, glyph_px: float) -> tuple[NDArray[np.bool_], NDArray]:
        """Which gaps are spaces, and the places of all."""
        ends, starts = np.maximum.accumulate(self.right, axis=1)[:, :-1], self.left[:, 1:]
        gaps, is_gap, count = starts - ends, self.is_glyph[:, 1:], self.counts - 1
        # Letters may stand apart too, so a space is measured against the row's own wide gaps.
        wide = _nth(gaps, is_gap, count - np.minimum(4, 1 + count // 10))
        is_space = is_gap & (gaps >= np.maximum(NARROWEST_SPACE * glyph_px, 0.55 * wide))
        return is_space, self._places(starts, ends)

    def reaching(self) -> list[tuple[NDArray[np.bool_], NDArray]]:
        """Which glyphs are tall and which hang, each with the places of all."""
        places, is_glyph = self._places(self.left, self.right), self.is_glyph
        # A row may slope though its page is level.
        is_early = np.arange(is_glyph.shape[1]) < self.counts // 2
        rise = _ranked(self.bottom, is_glyph & ~is_early) - _ranked(self.bottom, is_early)
        tops, feet = self.top - 2 * rise * places, self.bottom - 2 * rise * places
        top, foot = _ranked(tops, is_glyph, 0.65), _ranked(feet, is_glyph, 0.4)
        reach = REACH * (foot - top)
        is_letter = is_glyph & (self.bottom - self.top >= 0.8 * (foot - top))
        return [(is_letter & one, places) for one in (tops < top - reach, feet > foot + reach)]

    def _places(self, starts: NDArray, ends: NDArray) -> NDArray:
        left, right = self.left[:, :1], self.right.max(axis=1, keepdims=True)
        return ((starts + ends) / 2 - left) / (right - left)


def _ranked(values: NDArray, among: NDArray[np.bool_], share: float = 0.5) -> NDArray:
    """In each line, the value with this share of the others below it."""
    last = among.sum(axis=1, keepdims=True) - 1
    return _nth(values, among, np.rint(share * last).astype(int))


def _nth(values: NDArray, among: NDArray[np.bool_], ranks: NDArray) -> NDArray:
    return np.take_along_axis(np.sort(np.where(among, values, np.inf)), ranks, axis=1)


def _reaching_in_text(text: str) -> tuple[NDArray, NDArray]:
    text = " ".join(text.split())
    widths, tall, hanging = np.frombuffer(b"".join(map(_shape, text))).reshape(-1, 3).T
    places = (widths.cumsum() - widths / 2) / max(widths.sum(), 1)
    places = 1 - places if runs_leftwards(text) else places
    return places[tall > 0], places[hanging > 0]


@lru_cache(maxsize=4096)
def _shape(character: str) -> bytes:
    """Its width, and whether it is tall and hangs. NumPy is slow to read tuples."""
    is_tall = character in TALL or character.isupper() or character.isdigit()
    return np.array([_width(character), is_tall, character in HANGING], float).tobytes()


def _in_line(line: Line) -> NDArray:
    boxes = sorted(word.box for word in line.words if word.box and word.text.strip())
    if len(boxes) > 1 and boxes[0].x0 < boxes[-1].x0:
        middles = np.array([(word.x0 + before.x1) / 2 for before, word in pairwise(boxes)])
        return (middles - boxes[0].x0) / (max([box.x1 for box in boxes]) - boxes[0].x0)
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
