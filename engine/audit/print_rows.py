"""The rows of print on a page's picture, told from all else that stands in rows."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from engine.geometry import Box, Size
from engine.packages.pages.printing import Inked, Print, glyphs_of
from engine.packages.pages.sight import Sight
from engine.reading.marks import Marks, ranked
from engine.reading.paged import Pixels
from engine.reading.preparation import PAGE_PX, PreparedPage
from engine.text.ink import paper_tone, ranked_tones

# A newspaper's letters run together at the usual size, so it is looked at again.
SMALL_GLYPH_PX, DENSE_INK, NEWSPAPER_PX = 8, 0.04, 2800
DARKEST_PAPER = 100
# So many of a row's glyphs are lower than its small letters.
SMALL = 0.25
# Of the space above and below a row: more of it is drawn on in an engraving or a stave.
MOST_CLUTTER = 0.1
# How well a row matches itself when it is slid along. Type ornaments repeat, and 99 rows of
# words in 100 stay under this.
MOST_REPETITION = 0.34
# How many strokes a line through a row meets, in a stretch as long as the row is tall.
LEAST_STROKES = 0.9


@dataclass(frozen=True)
class PrintedPage:
    # Dark on light, and turned clockwise by `turn` degrees.
    grey: Pixels
    turn: int
    found: Print

    @property
    def shown_size(self) -> Size:
        return Size(*self.grey.shape[:: 1 if self.turn % 180 else -1])

    @cached_property
    def rows(self) -> list[Marks]:
        return [row.glyphs for row in self.found.rows]

    def letters(self, glyphs: Marks) -> NDArray[np.float64]:
        """About how many each mark is, since letters touch, and in some scripts always do."""
        size_px = max(self.found.glyph_px, ranked(glyphs.height, SMALL))
        return np.maximum(1, glyphs.width / size_px)

    def all_letters(self) -> NDArray[np.float64]:
        """The `letters` of one row after another."""
        glyphs, counts = self._glyphs, np.array([len(row) for row in self.rows])
        rows = np.arange(len(counts)).repeat(counts)
        heights = np.sort(rows * len(self.grey) + glyphs.height) - rows * len(self.grey)
        small = heights[counts.cumsum() - counts + np.rint(SMALL * (counts - 1)).astype(int)]
        return np.maximum(1, glyphs.width / np.maximum(self.found.glyph_px, small)[rows])

    def places(self, glyphs: Marks) -> NDArray[np.float64]:
        """The edges of each, as fractions of `grey`."""
        edges = np.column_stack([glyphs.left, glyphs.top, glyphs.right, glyphs.bottom])
        return PreparedPage(self.found.ink, self.found.skew_degrees).all_on_original(edges)

    def middles(self) -> NDArray[np.float64]:
        """Of the glyphs of one row after another, as fractions of `grey`."""
        edges = self.places(self._glyphs)
        return (edges[:, :2] + edges[:, 2:]) / 2

    def box(self, glyphs: Marks) -> Box:
        places = self.places(glyphs)
        return Box(*places[:, :2].min(axis=0).tolist(), *places[:, 2:].max(axis=0).tolist())

    def contrast(self, box: Box) -> float:
        """How much darker than the paper the ink in it is, from 0 to 1."""
        x0, y0, x1, y1 = (np.clip(box, 0, 0.9999) * (self.grey.shape[::-1] * 2)).astype(int)
        tones = self.grey[y0 : max(y0, y1) + 1, x0 : max(x0, x1) + 1]
        ink, paper = ranked_tones(tones, 0.04, 0.8)
        return 1 - ink / max(paper, 1)

    def is_lettering(self, glyphs: Marks) -> bool:
        """Rather than part of a picture, a row of ornaments or a broken rule."""
        top, bottom = int(ranked(glyphs.top)), int(ranked(glyphs.bottom))
        left, right, height = glyphs.left.min(), glyphs.right.max(), max(bottom - top, 1)
        body = self.found.ink[top : top + height, left:right]
        strokes = np.count_nonzero(body[:, 1:] > body[:, :-1]) / glyphs.width.sum()
        around = np.s_[max(top - 2 * height, 0) : bottom + 2 * height, left:right]
        is_drawn = self.found.ink[around] > self.found.lettering[around]
        return bool(
            strokes >= LEAST_STROKES
            and np.count_nonzero(is_drawn) / is_drawn.size <= MOST_CLUTTER
            and _repetition(body) <= MOST_REPETITION
        )

    @cached_property
    def _glyphs(self) -> Marks:
        return glyphs_of(self.found.rows)


def printed_page(sight: Sight, turn: int) -> PrintedPage:
    if turn or _is_negative(sight.grey):
        page = print_on(sight.grey, turn)
    else:
        page = PrintedPage(sight.grey, 0, sight.inked.print)
    document, index = sight.document, sight.index
    is_fine = page.found.glyph_px < SMALL_GLYPH_PX and page.found.ink.mean() > DENSE_INK
    if is_fine and (sharp_px := document.sharp_px(index)) > 1.3 * PAGE_PX:
        return print_on(document.render_quickly(index, min(sharp_px, NEWSPAPER_PX)), turn)
    return page


def print_on(grey: Pixels, turn: int) -> PrintedPage:
    upright = np.ascontiguousarray(np.rot90(~grey if _is_negative(grey) else grey, -turn // 90))
    return PrintedPage(upright, turn, Inked(upright).print)


def _is_negative(grey: Pixels) -> bool:
    height, width = grey.shape
    # By the middle, since a small page on microfilm has more border than paper.
    middle = grey[height // 4 : height - height // 4, width // 4 : width - width // 4]
    return paper_tone(middle) < DARKEST_PAPER


def _repetition(body: Pixels) -> float:
    height, width = body.shape
    # Any length from twice the width gives the same, but most are many times slower.
    length = 2 * cv2.getOptimalDFTSize(width)
    # Less each scan line's mean, which every stretch of any row has in common.
    waves = np.fft.rfft(body - body.mean(axis=1, keepdims=True), length)
    matches = np.fft.irfft(np.square(np.abs(waves)).sum(axis=0))
    return float(matches[height // 2 + 1 : width // 2].max(initial=0) / max(matches[0], 1e-9))
