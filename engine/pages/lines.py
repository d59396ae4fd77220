"""Cuts a prepared page into text lines by projection."""

from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

from engine.reading.marks import (
    Marks,
    find_glyphs_and_rules,
    project,
    ranked,
    run_lengths,
    run_starts,
    spans,
)
from engine.reading.paged import Pixels

# The paper projects only this much of the width, since catchwords stand in the rest.
WITHOUT_CATCHWORDS = 0.75
# Fewer glyphs than this make a page number or dirt.
FEWEST_GLYPHS = 4
# A last line with less type than this share of the text's width is a signature or a number.
SHORTEST_LAST_LINE = 0.07


@dataclass(frozen=True)
class Lines:
    """Text lines from the top down, in pixels. Each property has one value a line."""

    # The glyphs in reading order, and the index at which each line's glyphs start.
    glyphs: Marks
    starts: np.ndarray

    def __len__(self) -> int:
        return len(self.starts)

    def first(self, count: int) -> "Lines":
        end = np.append(self.starts, len(self.glyphs))[count]
        return Lines(self.glyphs[:end], self.starts[:count])

    @cached_property
    def glyph_counts(self) -> np.ndarray:
        return run_lengths(self.starts, len(self.glyphs))

    @cached_property
    def left(self) -> np.ndarray:
        return self.glyphs.left[self.starts]

    @cached_property
    def right(self) -> np.ndarray:
        return np.maximum.reduceat(self.glyphs.right, self.starts)

    @cached_property
    def top(self) -> np.ndarray:
        return np.minimum.reduceat(self.glyphs.top, self.starts)

    @cached_property
    def bottom(self) -> np.ndarray:
        return np.maximum.reduceat(self.glyphs.bottom, self.starts)

    @cached_property
    def covered(self) -> np.ndarray:
        """How much of each line's length is under glyphs."""
        return np.minimum(np.add.reduceat(self.glyphs.width, self.starts), self.right - self.left)


@dataclass(frozen=True)
class Layout:
    """A page's lines and printed rules, and the edges of its block of text."""

    lines: Lines
    rules: Marks
    left: int
    right: int

    @property
    def width(self) -> int:
        return self.right - self.left


def find_layout(ink: Pixels) -> Layout:
    """The lines of the text block, without catchwords and signature marks."""
    height, width = ink.shape
    glyphs, rules = find_glyphs_and_rules(ink)
    if not glyphs:
        return Layout(Lines(glyphs, np.zeros(0, int)), rules, 0, width)
    glyph_px = float(np.median(glyphs.height))
    left, right = _text_block(glyphs, glyph_px, width)
    glyphs = glyphs[(glyphs.right > left - glyph_px) & (glyphs.left < right + glyph_px)]
    projected = glyphs[glyphs.left < left + WITHOUT_CATCHWORDS * (right - left)]
    lines = _gather(glyphs, _peaks(projected, glyph_px, height), glyph_px)
    rules = rules[(rules.right > left) & (rules.left < right)]
    return Layout(_without_signature_marks(lines, left, right), rules, left, right)


def _text_block(glyphs: Marks, glyph_px: float, width: int) -> tuple[int, int]:
    """The span of the dense columns, leaving out thin ones such as the edge of the leaf."""
    columns = _smoothed(project(glyphs.left, glyphs.right, glyphs.height, width), glyph_px / 2)
    dense = columns >= 0.3 * np.percentile(columns[columns > 0], 80)
    runs = spans(dense)
    widths = runs[:, 1] - runs[:, 0]
    wide = runs[widths >= 0.15 * widths.max()]
    return int(wide.min()), int(wide.max())


def _peaks(glyphs: Marks, glyph_px: float, height: int) -> np.ndarray:
    # Projecting the glyphs' middles keeps lines apart even where their descenders touch.
    profile = _smoothed(np.bincount(glyphs.middle, glyphs.width, height), glyph_px / 4)
    window = np.ones((1, 2 * round(0.8 * glyph_px) + 1), np.uint8)
    (peaks,) = ((profile == cv2.dilate(profile[None], window)[0]) & (profile > 0)).nonzero()
    # A flat top gives the same peak several times.
    return peaks[peaks - np.concatenate([[-height], peaks[:-1]]) > glyph_px / 2]


def _smoothed(profile: np.ndarray, sigma_px: float) -> np.ndarray:
    return cv2.filter2D(profile.astype(np.float32)[None], -1, _bell(sigma_px))[0]


@cache
def _bell(sigma_px: float) -> np.ndarray:
    return cv2.getGaussianKernel(2 * round(3 * sigma_px) + 1, sigma_px).T


def _gather(glyphs: Marks, peaks: np.ndarray, glyph_px: float) -> Lines:
    """Give each glyph to the nearest peak. Letters have neighbours; specks of dirt are alone."""
    if not len(peaks):
        return Lines(glyphs[:0], peaks)
    line = np.searchsorted((peaks[:-1] + peaks[1:]) / 2, glyphs.middle)
    close = np.flatnonzero(np.abs(glyphs.middle - peaks[line]) <= 0.7 * glyph_px)
    order = close[glyphs[close].order_within(line[close])]
    glyphs, line = glyphs[order], line[order]
    adjacent = (line[1:] == line[:-1]) & (glyphs.left[1:] - glyphs.right[:-1] < 2.3 * glyph_px)
    kept = np.zeros(len(glyphs), bool)
    kept[1:] = adjacent
    kept[:-1] |= adjacent
    kept &= np.bincount(line, kept)[line] >= FEWEST_GLYPHS
    return Lines(glyphs[kept], np.flatnonzero(run_starts(line[kept])))


def _without_signature_marks(lines: Lines, left: int, right: int) -> Lines:
    starts_before_middle = lines.left <= (left + right) / 2
    is_text = starts_before_middle & (lines.covered >= SHORTEST_LAST_LINE * (right - left))
    return lines.first(len(np.trim_zeros(is_text, "b")))


def find_lines(glyphs: Marks, height: int) -> Lines:
    """Every line of one column's glyphs, of which there must be some."""
    glyph_px = ranked(glyphs.height)
    return _gather(glyphs, _peaks(glyphs, glyph_px, height), glyph_px)


def ink_across(glyphs: Marks, width: int) -> np.ndarray:
    """How much type stands at each pixel across the page, with about 1 inside a column."""
    profile = project(glyphs.left, glyphs.right, glyphs.height, width)
    profile = _smoothed(profile, ranked(glyphs.height) / 2)
    return profile / ranked(profile[profile > 0], 0.8)
