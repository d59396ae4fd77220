"""Finds the print on a page's picture: its rows of letters, and the spaces between their words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from engine.reading.marks import Marks, find_glyphs_and_rules, ranked
from engine.reading.paged import Pixels
from engine.reading.preparation import PreparedPage, binarise, flatten, levelled
from engine.text.ink import ranked_tones

# In usual heights of a glyph: the widest space in a row, its least length, and its tallest letter.
WIDEST_SPACE, SHORTEST_ROW, TALLEST = 2.6, 3, 2.1
LEAST_ROW_GLYPHS = 3
# Print sits on a line: so many of a row's glyphs end, or hang, level with their neighbour.
LEAST_LEVEL = 0.45


class Row(NamedTuple):
    left: int
    right: int
    middle: float
    top: int
    bottom: int
    glyphs: Marks


@dataclass(frozen=True)
class Print:
    # Level, and without the edges of the book and the scanner's bed.
    ink: Pixels
    skew_degrees: float
    # How much darker than the paper the darker ink is, from 0 to 1.
    contrast: float
    glyph_px: float = 0
    rows: Sequence[Row] = ()

    @cached_property
    def lettering(self) -> Pixels:
        """The ink of the rows alone."""
        within = np.zeros_like(self.ink)
        for row in self.rows:
            place = np.s_[row.top : row.bottom, row.left : row.right]
            within[place] = self.ink[place]
        return within

    @property
    def letters(self) -> int:
        return sum(len(row.glyphs) for row in self.rows)


class Sorted(NamedTuple):
    page: PreparedPage
    glyphs: Marks
    rules: Marks


class Inked:
    """A grey page's ink. Unless some touches an edge, its print needs no second sorting."""

    def __init__(self, grey: Pixels) -> None:
        self._flat = flatten(grey)
        self._ink = binarise(self._flat)

    @cached_property
    def whole(self) -> Sorted:
        return _sorted(self._ink)

    @cached_property
    def print(self) -> Print:
        has_border = self._ink[[0, -1]].any() or self._ink[:, [0, -1]].any()
        ink = _without_borders(self._ink) if has_border else self._ink
        page, glyphs, _ = _sorted(ink) if has_border else self.whole
        tones = self._flat[::3, ::3][ink[::3, ::3] > 0]
        contrast = round(1 - ranked_tones(tones, 0.25)[0] / 255, 2) if len(tones) else 0
        if not glyphs:
            return Print(page.ink, page.skew_degrees, contrast)
        glyph_px = ranked(np.repeat(glyphs.height, np.minimum(glyphs.width, glyphs.height)))
        rows = _rows(glyphs, glyph_px, ink.shape)
        return Print(page.ink, page.skew_degrees, contrast, glyph_px, rows)


def _sorted(ink: Pixels) -> Sorted:
    page = levelled(ink)
    return Sorted(page, *find_glyphs_and_rules(page.ink))


def _without_borders(ink: Pixels) -> Pixels:
    framed = cv2.copyMakeBorder(ink, 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=1)
    cv2.floodFill(framed, None, (0, 0), (0,), flags=8)
    return np.ascontiguousarray(framed[1:-1, 1:-1], np.uint8)


def _rows(glyphs: Marks, glyph_px: float, shape: tuple[int, ...]) -> list[Row]:
    """Glyphs whose middles touch, once each is drawn out to the right."""
    reach, half = round(WIDEST_SPACE * glyph_px / 2), max(1, round(glyph_px / 6))
    bands = np.zeros((shape[0], shape[1] // 2 + 1), np.uint8)
    # Accents, commas and letters that touch the next row would join two rows.
    usual = glyphs[(glyphs.height >= 0.6 * glyph_px) & (glyphs.height <= TALLEST * glyph_px)]
    stretches = _stretches(usual.left // 2, usual.right // 2 + reach, usual.middle)
    for x0, x1, y in stretches:
        bands[max(y - half, 0) : y + half + 1, x0:x1] = 1
    label_type = cv2.CV_16U if len(stretches) < 2**16 - 1 else cv2.CV_32S
    rows = cv2.connectedComponents(bands, connectivity=4, ltype=label_type)[1]
    labels = rows[glyphs.middle, glyphs.left // 2]
    for shift in (-2 * half, 2 * half):
        beside = rows[(glyphs.middle + shift).clip(0, len(rows) - 1), glyphs.left // 2]
        labels = np.where(labels > 0, labels, beside)
    glyphs, labels = glyphs[labels > 0], labels[labels > 0]
    order = glyphs.order_within(labels)
    return _rows_of_print(glyphs[order], labels[order], glyph_px) if len(order) else []


def _stretches(starts: NDArray, ends: NDArray, levels: NDArray) -> list[list[int]]:
    """The start, end and level of each, with those that overlap on one level joined."""
    if not len(starts):
        return []
    order = np.lexsort((starts, levels))
    levels = levels[order].astype(int)
    # Laid end to end, so that one running maximum serves all levels.
    offsets = levels * (ends.max() + 1)
    starts, ends = starts[order], np.maximum.accumulate(ends[order] + offsets)
    firsts = np.flatnonzero(np.r_[True, (starts + offsets)[1:] > ends[:-1]])
    furthest = np.maximum.reduceat(ends - offsets, firsts)
    return np.column_stack([starts[firsts], furthest, levels[firsts]]).tolist()


def _rows_of_print(glyphs: Marks, labels: NDArray, glyph_px: float) -> list[Row]:
    """The glyphs come row by row, each from its left."""
    is_first = np.diff(labels, prepend=0) != 0
    firsts = np.flatnonzero(is_first)
    counts = np.diff(firsts, append=len(labels))
    lefts, rights = glyphs.left[firsts], np.maximum.reduceat(glyphs.right, firsts)
    middles = np.add.reduceat(glyphs.middle, firsts, dtype=float) / counts
    steps = np.minimum(*(np.abs(np.diff(edge, prepend=0)) for edge in (glyphs.bottom, glyphs.top)))
    level = np.add.reduceat((steps <= max(1, glyph_px / 8)) & ~is_first, firsts, dtype=int)
    is_print = (counts >= LEAST_ROW_GLYPHS) & (rights - lefts >= SHORTEST_ROW * glyph_px)
    is_print &= level / (counts - 1).clip(1) >= LEAST_LEVEL
    tops, feet = np.minimum.reduceat(glyphs.top, firsts), np.maximum.reduceat(glyphs.bottom, firsts)
    columns = lefts, rights, middles, tops, feet, firsts, counts
    return [
        Row(left, right, middle, top, bottom, glyphs[first : first + count])
        for left, right, middle, top, bottom, first, count in zip(
            *(one[is_print].tolist() for one in columns), strict=True
        )
    ]


def glyphs_of(rows: Sequence[Row]) -> Marks:
    """One row after another."""
    sides = [(one.left, one.top, one.width, one.height) for *_, one in rows]
    return Marks(*map(np.concatenate, zip(*sides, strict=True)))


def in_columns(rows: Sequence[Row], glyph_px: float) -> list[Row]:
    """Each row is followed by the next one under it, so that columns are read one by one."""
    rows = sorted(rows, key=lambda row: row.middle)
    ordered, place = [], 0
    while rows:
        ordered.append(last := rows.pop(place))
        under = (
            at
            for at, (left, right, middle, *_) in enumerate(islice(rows, place, None), place)
            if left < last.right and right > last.left and middle > last.middle + glyph_px
        )
        place = next(under, 0)
    return ordered
