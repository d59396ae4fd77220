"""Lays a text's boxes over the rows of print, and says how well they fit and what they leave."""

from collections.abc import Iterator
from itertools import accumulate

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
        x, y = page.middles().T
        letters = page.all_letters()
        # From the top down, the glyphs that are level with a box are a slice.
        order = y.argsort()
        x, y, weights = x[order], y[order], np.column_stack([letters, letters * y])[order]
        (lefts, tops), (rights, bottoms) = (boxes[:, :2] - slack).T, (boxes[:, 2:] + slack).T
        beside = map(slice, y.searchsorted(tops), y.searchsorted(bottoms, "right"))
        sums, is_covered = np.zeros((len(boxes), 2)), np.zeros(len(order), bool)
        for line, (level, left, right) in enumerate(zip(beside, lefts, rights, strict=True)):
            held = (x[level] >= left) & (x[level] <= right)
            is_covered[order[level][held]] = True
            sums[line] = held @ weights[level]
        self._glyphs, self._levels = sums.T
        self._is_on_a_row = self._glyphs >= LEAST_GLYPHS * lengths
        self._short_rows: list[tuple[Marks, NDArray[np.bool_]]] = []
        self.read: list[Marks] = []
        for row, end in zip(page.rows, accumulate(map(len, page.rows)), strict=True):
            covered = is_covered[end - len(row) : end]
            if (count := np.count_nonzero(covered)) < len(row):
                self._short_rows.append((row, covered))
            if count:
                self.read.append(row if count == len(row) else row[covered])

    @property
    def fits(self) -> bool:
        """Boxes of another size still cover most print, but between its rows and short of them."""
        tops, bottoms = self.boxes[:, 1], self.boxes[:, 3]
        offsets = self._levels / self._glyphs.clip(1) - (tops + bottoms) / 2
        is_on = self._is_on_a_row & (abs(offsets) <= OFF_CENTRE * (bottoms - tops))
        is_centred = self.lengths[~is_on].sum() <= MOST_OFF * self.lengths.sum()
        cuts = sum(self._is_cut(row, covered) for row, covered in self._short_rows)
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
        for row, covered in self._short_rows:
            yield from self._long_parts(row, covered) if covered.any() else [row]

    def _long_parts(self, row: Marks, covered: NDArray[np.bool_]) -> list[Marks]:
        runs = np.split(np.arange(len(row)), np.flatnonzero(np.diff(covered)) + 1)
        parts = (row[run] for run in runs if not covered[run[0]])
        return [part for part in parts if self.page.letters(part).sum() >= LEAST_PART]

    def _is_cut(self, row: Marks, covered: NDArray[np.bool_]) -> bool:
        spaces = (row.left[1:] - row.right[:-1])[np.diff(covered)]
        is_in_a_word = (spaces < GUTTER * self.page.found.glyph_px).any()
        return bool(is_in_a_word) and not self._long_parts(row, covered)
