"""Finds the print on a page's picture: its rows of letters, and the spaces between their words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from engine.reading.marks import Marks, find_glyphs_and_rules, ranked
from engine.reading.paged import Pixels
from engine.reading.preparation import binarise, flatten, levelled

# In usual heights of a glyph: the widest space in a row, its least length, and its tallest letter.
WIDEST_SPACE, SHORTEST_ROW, TALLEST = 2.6, 3, 2.1
LEAST_ROW_GLYPHS = 3
# Print sits on a line: so many of a row's glyphs end, or hang, level with their neighbour.
LEAST_LEVEL = 0.45


class Row(NamedTuple):
    left: int
    right: int
    middle: float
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
            within[row.glyphs.top.min() : row.glyphs.bottom.max(), row.left : row.right] = 1
        return within & self.ink

    @property
    def letters(self) -> int:
        return sum(len(row.glyphs) for row in self.rows)


def find_print(grey: Pixels) -> Print:
    flat = flatten(grey)
    ink = _without_borders(binarise(flat))
    tones = flat[::3, ::3][ink[::3, ::3] > 0]
    contrast = round(1 - ranked(tones, 0.25) / 255, 2) if len(tones) else 0
    page = levelled(ink)
    glyphs, _ = find_glyphs_and_rules(page.ink)
    if not glyphs:
        return Print(page.ink, page.skew_degrees, contrast)
    glyph_px = ranked(np.repeat(glyphs.height, np.minimum(glyphs.width, glyphs.height)))
    return Print(
        page.ink, page.skew_degrees, contrast, glyph_px, _rows(glyphs, glyph_px, ink.shape)
    )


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
    for x0, x1, y in np.column_stack([usual.left // 2, usual.right // 2, usual.middle]).tolist():
        bands[max(y - half, 0) : y + half + 1, x0 : x1 + reach] = 1
    rows = cv2.connectedComponents(bands, connectivity=4)[1]
    labels = rows[glyphs.middle, glyphs.left // 2]
    for shift in (-2 * half, 2 * half):
        beside = rows[(glyphs.middle + shift).clip(0, len(rows) - 1), glyphs.left // 2]
        labels = np.where(labels > 0, labels, beside)
    glyphs, labels = glyphs[labels > 0], labels[labels > 0]
    order = np.lexsort((glyphs.left, labels))
    members = np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
    found = (glyphs[chosen] for chosen in members if len(chosen) >= LEAST_ROW_GLYPHS)
    return [
        Row(int(row.left[0]), int(row.right.max()), float(row.middle.mean()), row)
        for row in found
        if _is_print(row, glyph_px)
    ]


def _is_print(row: Marks, glyph_px: float) -> bool:
    if row.right.max() - row.left[0] < SHORTEST_ROW * glyph_px:
        return False
    steps = np.minimum(np.abs(np.diff(row.bottom)), np.abs(np.diff(row.top)))
    return bool(np.mean(steps <= max(1, glyph_px / 8)) >= LEAST_LEVEL)


def in_columns(rows: Sequence[Row], glyph_px: float) -> list[Row]:
    """Each row is followed by the next one under it, so that columns are read one by one."""
    rows = sorted(rows, key=lambda row: row.middle)
    left, right, middle = np.array([row[:3] for row in rows]).reshape(-1, 3).T
    waiting = np.ones(len(rows), bool)
    ordered: list[int] = []
    while waiting.any():
        under: NDArray[np.bool_] = waiting.copy()
        if ordered:
            last = rows[ordered[-1]]
            under &= (left < last.right) & (right > last.left) & (middle > last.middle + glyph_px)
        ordered.append(int((under if under.any() else waiting).argmax()))
        waiting[ordered[-1]] = False
    return [rows[index] for index in ordered]
