"""Finds gutters: white channels that run down between the cells of several rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.pages.tables.boxes import Region, around, connected_groups
from engine.pages.tables.cells import Sheet
from engine.reading.marks import Marks, spans

# A cell's neighbour is sought among this many before it and after it, from the top down.
NEARBY = np.arange(-24, 25)
# Bounds the work on a page of noise or hatching.
MOST_GAPS = 600
# In glyph heights.
NARROWEST_GAP, WIDE_GAP = 1.2, 3.5
LONGEST_STEP, TALLEST_BLANK = 12.0, 2.5
IN_LINE = 0.5
FAR_PX = 100_000


@dataclass(frozen=True)
class Gaps:
    """The blanks between neighbours in a row, from the top down, by the index of each cell."""

    before: np.ndarray
    after: np.ndarray

    def __len__(self) -> int:
        return len(self.before)

    def __getitem__(self, chosen: np.ndarray | slice) -> "Gaps":
        return Gaps(self.before[chosen], self.after[chosen])


@dataclass(frozen=True)
class Gutter:
    x: int
    gaps: Gaps
    # It parts columns of text, or text from its marginalia.
    is_beside_prose: bool


def find_gaps(sheet: Sheet) -> Gaps:
    cells, own = sheet.cells, np.arange(len(sheet.cells))
    others = (own[:, None] + NEARBY).clip(0, len(cells) - 1)
    middle, widths = cells.middle, cells.left[others] - cells.right[:, None]
    is_beside = (widths > 0) & (np.abs(middle[others] - middle[:, None]) < 0.7 * sheet.glyph_px)
    nearest = np.where(is_beside, widths, np.iinfo(widths.dtype).max).argmin(axis=1)
    is_gap = is_beside[own, nearest] & (widths[own, nearest] > NARROWEST_GAP * sheet.glyph_px)
    return Gaps(own, others[own, nearest])[is_gap][:MOST_GAPS]


def find_gutters(sheet: Sheet, gaps: Gaps) -> list[Gutter]:
    """The longest first. A gap belongs to one gutter at most."""
    if len(gaps) < 2:
        return []
    cells, glyph_px = sheet.cells, sheet.glyph_px
    starts, ends, y = cells.right[gaps.before], cells.left[gaps.after], cells.middle[gaps.before]
    # Tried just before the later cell, since the earlier ones end raggedly.
    x = (ends - round(0.6 * glyph_px))[:, None]
    is_in_way, below = (cells.left < x) & (x < cells.right), cells.middle - y[:, None]
    top = y + np.where(is_in_way & (below < 0), below, -np.inf).max(axis=1)
    foot = y + np.where(is_in_way & (below > 0), below, np.inf).min(axis=1)
    crosses = (starts < x) & (x < ends) & (top[:, None] < y) & (y < foot[:, None])
    counts, is_free, gutters = crosses.sum(axis=1), np.ones(len(gaps), bool), []
    for probe in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts > 1)]:
        if not is_free[probe]:
            continue
        members = np.flatnonzero(crosses[probe] & is_free)
        is_free[members] = False
        for first, last in spans(y[members[1:]] - y[members[:-1]] <= LONGEST_STEP * glyph_px):
            part = members[first : last + 1]
            # Justified type has rivers, but they are narrow.
            fewest = 2 if (ends - starts)[part].sum() / len(part) > WIDE_GAP * glyph_px else 4
            if len(part) >= fewest:
                sides = gaps.before[part], gaps.after[part]
                is_prose = any(_is_justified(sheet, side) for side in sides)
                gutters.append(Gutter(int(x[probe, 0]), Gaps(*sides), is_prose))
    return gutters


def _is_justified(sheet: Sheet, side: np.ndarray) -> bool:
    rights = sheet.cells.right[side[sheet.is_prose[side]]]
    if len(rights) < max(3, 0.4 * len(side)):
        return False
    return in_line(rights, sheet.glyph_px) > 0.6


def in_line(edges: np.ndarray, glyph_px: float) -> float:
    """The largest share of the other edges that line up with one of them."""
    edges = np.sort(edges)
    counts = edges.searchsorted(edges + IN_LINE * glyph_px, "right") - np.arange(len(edges))
    return float(counts.max(initial=1) - 1) / max(len(edges) - 1, 1)


def regions_about(sheet: Sheet, gutters: list[Gutter]) -> Iterator[Region]:
    """Each set of gutters that share cells, without and with the lines that adjoin it."""
    gutters = [gutter for gutter in gutters if not gutter.is_beside_prose]
    touches = np.zeros((len(gutters), len(sheet.cells)), np.float32)
    for row, gutter in zip(touches, gutters, strict=True):
        row[gutter.gaps.before] = row[gutter.gaps.after] = 1
    for members in connected_groups(touches @ touches.T > 1) if gutters else ():
        region = around(sheet.cells[touches[members].any(axis=0)])
        yield region
        yield _with_adjoining(sheet.cells, region, gutters[members[0]].x, sheet.glyph_px)


def _with_adjoining(cells: Marks, region: Region, gutter_x: int, glyph_px: float) -> Region:
    """Headings, sums and the further lines of a cell leave the main gutter clear."""
    left, top, right, bottom = region
    cells = cells[(cells.right > left) & (cells.left < right)]
    sticks_out = (cells.left < left - 4 * glyph_px) | (cells.right > right + 4 * glyph_px)
    crosses = (cells.left < gutter_x - 4 * glyph_px) & (cells.right > gutter_x)
    stops, middle, reach = sticks_out | crosses, cells.middle, TALLEST_BLANK * glyph_px
    highest = middle[stops & (middle < top)].max(initial=-FAR_PX) + glyph_px
    lowest = middle[stops & (middle > bottom)].min(initial=FAR_PX) - glyph_px
    cells = cells[(highest < middle) & (middle < lowest) | (top <= middle) & (middle <= bottom)]
    for index in np.flatnonzero(cells.top < top)[::-1]:
        if cells.top[index] + cells.height[index] > top - reach:
            top = min(top, cells.top[index])
    for index in np.flatnonzero(cells.bottom > bottom):
        if cells.top[index] < bottom + reach:
            bottom = max(bottom, cells.top[index] + cells.height[index])
    own = cells[(cells.top >= top) & (cells.bottom <= bottom)]
    return around(own[own.width < right - left + 8 * glyph_px])
