"""Lays a text's boxes over the rows of print, and says how well they fit and what they leave."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from engine.audit.print_rows import PrintedPage
from engine.geometry import Box
from engine.reading.marks import Marks

# In heights of a glyph: how far outside a box its glyphs may lie, across and down.
SLACK = (1.5, 0.3)
# A wider space than this many heights of a glyph may be a gutter.
GUTTER = 1.3
# In letters: less of a row outside its box is the box's fault, or a word that OCR missed.
LEAST_PART = 15
# A line with fewer glyphs than this, for each of its characters, does not lie on a row.
LEAST_GLYPHS = 0.2
# Of its height: how far from a box's middle its glyphs may stand.
OFF_CENTRE = 0.22
# Boxes fit if no more than this share of the text is off its rows, and of the rows cut through.
MOST_OFF, MOST_CUT = 0.3, 0.25


class Cover:
    """`boxes` has the edges of each line of the text, and `lengths` its characters."""

    def __init__(
        self, page: PrintedPage, boxes: NDArray[np.float64], lengths: NDArray[np.int_]
    ) -> None:
        self.page, self.boxes, self.lengths = page, boxes, lengths
        slack = np.divide(SLACK, page.grey.shape[::-1]) * page.found.glyph_px
        starts, ends = boxes[:, :2] - slack, boxes[:, 2:] + slack
        self._covered: list[NDArray[np.bool_]] = []
        self._glyphs, self._levels = np.zeros(len(boxes)), np.zeros(len(boxes))
        for row, middles in zip(page.rows, page.middles_by_row(), strict=True):
            near = ((starts <= middles.max(axis=0)) & (ends >= middles.min(axis=0))).all(axis=1)
            held = ((middles >= starts[near]) & (middles <= ends[near])).all(axis=2)
            self._covered.append(held.any(axis=1))
            letters = page.letters(row)
            self._glyphs[near] += letters @ held
            self._levels[near] += (letters * middles[:, 0, 1]) @ held
        self._is_on_a_row = self._glyphs >= LEAST_GLYPHS * lengths
        self._rows = list(zip(page.rows, self._covered, strict=True))
        self.read = [row[covered] for row, covered in self._rows if covered.any()]

    @property
    def fits(self) -> bool:
        """Boxes of another size still cover most print, but between its rows and short of them."""
        tops, bottoms = self.boxes[:, 1], self.boxes[:, 3]
        offsets = self._levels / self._glyphs.clip(1) - (tops + bottoms) / 2
        is_on = self._is_on_a_row & (abs(offsets) <= OFF_CENTRE * (bottoms - tops))
        is_centred = self.lengths[~is_on].sum() <= MOST_OFF * self.lengths.sum()
        cuts = sum(self._is_cut(row, covered) for row, covered in self._rows)
        return bool(is_centred and cuts <= MOST_CUT * len(self.read))

    @property
    def characters_a_letter(self) -> float:
        letters = sum(self.page.letters(row).sum() for row in self.read)
        return float(self.lengths[self._is_on_a_row].sum() / letters)

    def on_paper(self, most_contrast: float) -> int:
        """The characters of the lines whose boxes hold no ink."""
        off = np.flatnonzero(~self._is_on_a_row)
        bare = [line for line in off if self.page.contrast(Box(*self.boxes[line])) < most_contrast]
        return int(self.lengths[bare].sum())

    def uncovered(self) -> Iterator[Marks]:
        """Whole rows, and long parts: a row may run on across a gutter, into a lost column."""
        for row, covered in self._rows:
            yield from self._long_parts(row, covered) if covered.any() else [row]

    def _long_parts(self, row: Marks, covered: NDArray[np.bool_]) -> list[Marks]:
        runs = np.split(np.arange(len(row)), np.flatnonzero(np.diff(covered)) + 1)
        parts = (row[run] for run in runs if not covered[run[0]])
        return [part for part in parts if self.page.letters(part).sum() >= LEAST_PART]

    def _is_cut(self, row: Marks, covered: NDArray[np.bool_]) -> bool:
        spaces = (row.left[1:] - row.right[:-1])[np.diff(covered)]
        is_in_a_word = (spaces < GUTTER * self.page.found.glyph_px).any()
        return bool(is_in_a_word) and not self._long_parts(row, covered)
