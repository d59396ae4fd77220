"""Measures regions' gutters and what stands either side of them: figures, leaders and sums."""

from dataclasses import dataclass

import numpy as np

from engine.pages.tables.boxes import InkSums, Region
from engine.pages.tables.cells import Sheet
from engine.pages.tables.gutters import Gaps, Gutter, in_line
from engine.pages.tables.layout import mean
from engine.pages.tables.proposed import Chosen, Measures, Proposed
from engine.reading.marks import Marks, ranked
from engine.reading.preparation import PAGE_PX

# A glyph's shape is the share of ink in each of these parts of it, across and down.
ZONES = np.linspace(0, 1, 4), np.linspace(0, 1, 5)
# Two prints of one letter differ by less in the mean zone.
SAME_LETTER = 0.15
# A leader leaves ink in most of this many parts of its gap.
LEADER_PARTS = np.linspace(0, 1, 5)
SIDES = ("before", "after")
OF_A_SIDE = ("flush_left", "flush_right", "width", "glyphs", "figures", "same_initial", "widening")
OF_THE_GUTTER = (
    *("gutter_rows", "gutter_depth", "gutter_width", "gutter_clear", "gutter_ragged"),
    *("gutter_baselines", "gutter_place", "gutter_by_prose", "gutter_sizes", "gutter_overrun"),
    *(f"{side}_{name}" for side in SIDES for name in OF_A_SIDE),
)


def measure_columns(regions: Proposed, gaps: Gaps, gutters: list[Gutter]) -> Measures:
    sheet, inside = regions.sheet, regions.inside
    is_figure = (sheet.tall_shares > 0.75) & (sheet.glyph_shapes < 0.85)
    is_figure &= sheet.cells.width < 10 * sheet.glyph_px
    initials = _shapes(sheet.initials, sheet.sums)
    listing = _listing(sheet, gaps, initials)
    own, has_leader = Chosen(_holds(regions, gaps)), _leaders(sheet, gaps)
    ends_in_figure, glyphs_after = is_figure[gaps.after], sheet.glyph_counts[gaps.after]
    held = [_holds(regions, gutter.gaps) for gutter in gutters]
    # For each region and gutter, how many of its gaps the region holds, if that is several.
    counts = np.array([one.sum(axis=1) for one in held]).reshape(-1, len(regions)).T
    parts = Chosen(counts > 1)
    by_prose = np.array([gutter.is_beside_prose for gutter in gutters])
    places = np.array([gutter.x for gutter in gutters])
    of_main = np.zeros((len(regions), len(OF_THE_GUTTER)))
    sides = _Sides(sheet, is_figure, initials)
    for index in parts.count.nonzero()[0]:
        # The longest, or the rightmost of those.
        main = (counts[index] * (places.max() + 1) + places).argmax()
        part = gutters[main].gaps[held[main][index]]
        of_main[index] = sides.measure(gutters[main], part, regions.boxes[index].tolist())
    return {
        "gutters": parts.count,
        "gaps_in_gutters": parts.sum(counts) / (own.count + 1),
        "guttered_cells": parts.sum(counts) / inside.count,
        "prose_gutters": parts.sum(counts * by_prose) / (own.count + 1),
        "leader_count": own.sum(has_leader),
        "leader_share": own.mean(has_leader),
        "figure_count": own.sum(ends_in_figure & (glyphs_after > 1)),
        "figure_share": inside.mean(is_figure),
        "long_figures": own.mean(ends_in_figure & (glyphs_after > 3)),
        "shared_baselines": own.mean(_share_baseline(sheet, gaps)),
        "sum_rules": _sum_rules(regions),
        **{name: np.full(len(regions), value) for name, value in listing.items()},
        **dict(zip(OF_THE_GUTTER, of_main.T, strict=True)),
    }


def _holds(regions: Proposed, gaps: Gaps) -> np.ndarray:
    is_inside = regions.inside.mask
    return is_inside.take(gaps.before, axis=1) & is_inside.take(gaps.after, axis=1)


@dataclass(frozen=True)
class _Sides:
    """Measures a gutter and the cells either side of it."""

    sheet: Sheet
    # For each cell.
    is_figure: np.ndarray
    initials: np.ndarray

    def measure(self, gutter: Gutter, own: Gaps, region: Region) -> tuple[float, ...]:
        """OF_THE_GUTTER, given its gaps within the region."""
        return *self._gutter(gutter, own, region), *self._side(own.before), *self._side(own.after)

    def _gutter(self, gutter: Gutter, own: Gaps, region: Region) -> tuple[float, ...]:
        left, top, right, bottom = region
        sheet, glyph_px = self.sheet, self.sheet.glyph_px
        before, after = sheet.cells[own.before], sheet.cells[own.after]
        widths = (after.left - before.right) / glyph_px
        return (
            len(own),
            (before.bottom[-1] - before.top[0]) / (bottom - top),
            ranked(widths),
            (after.left.min() - before.right.max()) / glyph_px,
            ranked(widths, 0.8) - ranked(widths, 0.2),
            mean(_share_baseline(sheet, own)),
            (gutter.x - left) / (right - left),
            gutter.is_beside_prose,
            mean(sheet.type_px[own.after]) / mean(sheet.type_px[own.before]),
            len(gutter.gaps) / len(own) - 1,
        )

    def _side(self, side: np.ndarray) -> tuple[float, ...]:
        """An index repeats its initials, and the page numbers of a contents page only widen."""
        sheet, cells = self.sheet, self.sheet.cells[side]
        shortfalls = np.maximum.accumulate(cells.width) - cells.width
        return (
            in_line(cells.left, sheet.glyph_px),
            in_line(cells.right, sheet.glyph_px),
            ranked(cells.width) / sheet.glyph_px,
            ranked(sheet.glyph_counts[side]),
            mean(self.is_figure[side]),
            _repeats(self.initials[side]),
            mean(shortfalls < 0.5 * sheet.glyph_px),
        )


def _listing(sheet: Sheet, gaps: Gaps, initials: np.ndarray) -> dict[str, float]:
    """Of the whole page, since any few lines of a contents page or an index look like a table."""
    cells, glyph_px = sheet.cells, sheet.glyph_px
    is_short = (sheet.glyph_counts[gaps.after] <= 3) & (cells.width[gaps.after] < 3.6 * glyph_px)
    entries = gaps[is_short & (cells.width[gaps.before] > 4 * glyph_px)]
    names = ("page_listing", "page_alphabetical", "page_rising", "page_repeats")
    sunk = {"page_sunk": cells.top[len(cells) // 20] / PAGE_PX}
    if len(entries) < 5:
        return dict.fromkeys(names, 0.0) | sunk
    # One column of the page after another.
    entries = entries[
        np.argsort(cells.right[entries.after] > cells.right.max() - 12 * glyph_px, kind="stable")
    ]
    widths = cells.width[entries.after]
    values = (
        cells.width[entries.before].sum() / cells.width.sum(),
        _repeats(initials[entries.before]),
        mean(np.diff(widths) > -0.5 * glyph_px) ** 4,
        _repeats(initials[entries.after]),
    )
    return dict(zip(names, values, strict=True)) | sunk


def _repeats(shapes: np.ndarray) -> float:
    return mean(np.abs(shapes[1:] - shapes[:-1]).sum(axis=1) < SAME_LETTER * shapes.shape[1])


def _leaders(sheet: Sheet, gaps: Gaps) -> np.ndarray:
    """Whether each gap has dots or dashes along it, and nothing above them."""
    before, after, glyph_px = sheet.cells[gaps.before], sheet.cells[gaps.after], sheet.glyph_px
    start, end = before.right + glyph_px / 2, after.left - glyph_px / 4
    x = (start[:, None] + np.outer(end - start, LEADER_PARTS)).astype(int)
    middle = before.middle[:, None]
    low = sheet.sums.within(x[:, :-1], middle - 1, x[:, 1:], middle + round(0.8 * glyph_px))
    high = sheet.sums.within(x[:, :-1], middle - round(0.6 * glyph_px), x[:, 1:], middle - 1)
    is_dotted = (low > 1) & (high == 0) & (low < 0.12 * glyph_px * np.diff(x))
    return (is_dotted.sum(axis=1) > 1) & (end - start > 2 * glyph_px)


def _shapes(glyphs: Marks, sums: InkSums) -> np.ndarray:
    x = np.rint(glyphs.left[:, None] + np.outer(glyphs.width, ZONES[0])).astype(int)[:, None]
    y = np.rint(glyphs.top[:, None] + np.outer(glyphs.height, ZONES[1])).astype(int)[:, :, None]
    ink = sums.within(x[..., :-1], y[:, :-1], x[..., 1:], y[:, 1:])
    return (ink / (np.diff(x) * np.diff(y, axis=1)).clip(1)).reshape(len(glyphs), -1)


def _share_baseline(sheet: Sheet, gaps: Gaps) -> np.ndarray:
    """The cells of a row stand on one line, as marginalia and specks seldom do."""
    steps = np.abs(sheet.baselines[gaps.before] - sheet.baselines[gaps.after])
    return steps < 0.25 * sheet.glyph_px


def _sum_rules(regions: Proposed) -> np.ndarray:
    """Short rules under the last column."""
    left, top, right, bottom = regions.edges
    rules, near = regions.sheet.level_rules, 2 * regions.sheet.glyph_px
    is_under = (rules.top > top + near) & (rules.top < bottom + near)
    is_last = (rules.left > (left + right) / 2) & (np.abs(rules.right - right) < near)
    return (is_under & is_last).sum(axis=1)
