"""Joins glyphs into cells: stretches of a line with no wide gap or upright rule in them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from engine.pages.tables.boxes import InkSums, Region
from engine.pages.tables.rules import find_rules
from engine.pages.tables.stripes import find_striped
from engine.pages.view import PageView
from engine.reading.marks import Marks, run_lengths, run_starts

# Glyphs are joined on a grid with squares of this size.
GRID_X_PX, GRID_Y_PX = 4, 2
# In glyph heights.
WIDEST_WORD_SPACE = 1.6
SHORTEST_PROSE = 20
# A cell whose middle lies further than this below the last one's opens a row.
ROW_STEP = 0.6
FEWEST_GLYPHS = 12
SMALLEST_PAGE_PX = 32


@dataclass(frozen=True)
class Sheet:
    """A page as cells and rules, in the pixels of its levelled ink."""

    cells: Marks
    # For each cell: how many glyphs it has, their mean height, and how much that height varies.
    glyph_counts: np.ndarray
    type_px: np.ndarray
    unevenness: np.ndarray
    # The share of its glyphs that are nearly as tall as its tallest, and their width over height.
    tall_shares: np.ndarray
    glyph_shapes: np.ndarray
    baselines: np.ndarray
    # Its first glyph.
    initials: Marks
    is_striped: np.ndarray
    level_rules: Marks
    upright_rules: Marks
    glyph_px: float
    sums: InkSums

    @cached_property
    def is_prose(self) -> np.ndarray:
        return self.cells.width > SHORTEST_PROSE * self.glyph_px

    def inside(self, region: Region | Sequence[np.ndarray]) -> np.ndarray:
        """Whether each cell's middle lies in it. Edges that are columns give a row for each."""
        left, top, right, bottom = region
        centres, middles = self.cells.left + self.cells.width // 2, self.cells.middle
        return (centres >= left) & (centres <= right) & (middles >= top) & (middles <= bottom)


def read_sheet(view: PageView) -> Sheet | None:
    """None if the page has too little type to hold a table."""
    ink, glyphs = view.page.ink, view.glyphs
    if len(glyphs) < FEWEST_GLYPHS or min(ink.shape) < SMALLEST_PAGE_PX:
        return None
    glyph_px = _usual_height(glyphs)
    level_rules, upright_rules = find_rules(ink, glyph_px)
    cell_of = _join(glyphs, upright_rules, glyph_px, ink.shape)
    order = glyphs.order_within(cell_of)
    glyphs, starts = glyphs[order], np.flatnonzero(run_starts(cell_of[order]))

    left, top = np.minimum.reduceat(glyphs.left, starts), np.minimum.reduceat(glyphs.top, starts)
    width = np.maximum.reduceat(glyphs.right, starts) - left
    height = np.maximum.reduceat(glyphs.bottom, starts) - top
    counts = run_lengths(starts, len(glyphs))
    type_px = np.add.reduceat(glyphs.height, starts) / counts
    # Figures are all of one height, unlike lower-case letters.
    unevenness = 1 - type_px / height
    is_speck = (height < 0.7 * glyph_px) & (counts < 4) | (width < 0.25 * glyph_px)
    kept = np.flatnonzero(~is_speck)
    kept = kept[(top + height // 2)[kept].argsort(kind="stable")]
    if not len(kept):
        return None
    is_tall = glyphs.height > 0.8 * np.maximum.reduceat(glyphs.height, starts).repeat(counts)
    tall_shares, shapes, baselines = (
        (np.add.reduceat(values, starts, dtype=float) / counts)[kept]
        for values in (is_tall, glyphs.width / glyphs.height, glyphs.bottom)
    )
    cells, sums = Marks(left, top, width, height)[kept], InkSums(ink)
    return Sheet(
        cells,
        counts[kept],
        type_px[kept],
        unevenness[kept],
        tall_shares,
        shapes,
        baselines,
        glyphs[starts[kept]],
        find_striped(cells, sums, glyph_px),
        level_rules,
        upright_rules,
        glyph_px,
        sums,
    )


def _usual_height(glyphs: Marks) -> float:
    # Weighted by size, so that leaders and scraps of broken rules do not outvote the letters.
    totals = np.bincount(glyphs.height, glyphs.height).cumsum()
    return float(np.searchsorted(totals, 0.4 * totals[-1]))


def _join(glyphs: Marks, barriers: Marks, glyph_px: float, shape: tuple[int, ...]) -> np.ndarray:
    """A number for each glyph, which it shares with the others of its cell."""
    rows, columns = shape[0] // GRID_Y_PX + 1, shape[1] // GRID_X_PX + 1
    y = glyphs.middle // GRID_Y_PX
    first, last = glyphs.left // GRID_X_PX, (glyphs.right - 1) // GRID_X_PX
    # A stroke through the middle of each glyph, thickened until it meets its neighbours.
    lengths = last - first + 1
    along = np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths)
    strokes = np.zeros((rows, columns), np.uint8)
    strokes.ravel()[np.repeat(y * columns + first, lengths) + along] = 1
    reach_y = max(2, round(0.55 * glyph_px / GRID_Y_PX))
    reach_x = max(2, round(WIDEST_WORD_SPACE * glyph_px / GRID_X_PX))
    joined = cv2.dilate(strokes, np.ones((reach_y, reach_x), np.uint8))
    middles = (barriers.left + barriers.width // 2) // GRID_X_PX
    for x, top, bottom in zip(middles, barriers.top, barriers.bottom, strict=True):
        joined[top // GRID_Y_PX : bottom // GRID_Y_PX, x] = 0
    _, labels = cv2.connectedComponents(cv2.bitwise_or(joined, strokes), connectivity=4)
    return labels[y, first]


def number_rows(cells: Marks, glyph_px: float) -> np.ndarray:
    """The row of each of these cells, which are in order from the top down."""
    middle = cells.middle
    rows = np.zeros(len(middle), np.intp)
    np.cumsum(middle[1:] - middle[:-1] > ROW_STEP * glyph_px, out=rows[1:])
    return rows
