"""Finds the columns of a page or of a double-page spread, leaving out the margins' notes."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from engine.pages.lines import Layout, find_lines, ink_across
from engine.pages.view import PageView
from engine.reading.marks import Marks, ranked, spans

# Shares of the type that stands inside a column.
DENSE = 0.3
EMPTY = 0.04
# Anything narrower than this share of the widest column is marginalia or the edge of a leaf.
NARROWEST_SHARE = 0.3
# In glyph heights. Narrower columns are a table's.
NARROWEST_COLUMN = 16
MOST_COLUMNS = 4
# A title page or a slide has too little type to show where its margins are.
FEWEST_GLYPHS_FOR_MARGINS = 300
# One line of notes and the text above it.
FEWEST_LINES = 3


@dataclass(frozen=True)
class Column:
    layout: Layout
    # With those that stand off the lines, such as raised markers.
    glyphs: Marks
    # False for the whole block of text.
    is_part: bool
    # Where the page's columns meet.
    gutters: tuple[int, ...]


def find_columns(view: PageView) -> list[Column]:
    """The whole block of text and then its columns, since notes may run under one or under all."""
    if not view.glyphs:
        return []
    glyph_px = ranked(view.glyphs.height)
    profile = ink_across(view.glyphs, view.page.ink.shape[1])
    dense = _dense_spans(profile)
    left = int(dense[0, 0]) - _distance_to_gap(profile[: dense[0, 0]][::-1])
    right = int(dense[-1, 1]) + _distance_to_gap(profile[dense[-1, 1] :])
    if len(view.glyphs) < FEWEST_GLYPHS_FOR_MARGINS:
        left, right = 0, len(profile)
    gutters = _gutters(profile, dense, glyph_px)
    edges = [(left, right), *(pairwise((left, *gutters, right)) if gutters else ())]
    columns = (
        _column(view, start - glyph_px / 2, end + glyph_px / 2, bool(index), gutters)
        for index, (start, end) in enumerate(edges)
    )
    return [column for column in columns if column]


def find_gutters(glyphs: Marks, width: int) -> tuple[int, ...]:
    profile = ink_across(glyphs, width)
    return _gutters(profile, _dense_spans(profile), ranked(glyphs.height))


def _dense_spans(profile: np.ndarray) -> np.ndarray:
    dense = spans(profile >= DENSE)
    widths = dense[:, 1] - dense[:, 0]
    return dense[widths >= NARROWEST_SHARE * widths.max()]


def _gutters(profile: np.ndarray, dense: np.ndarray, glyph_px: float) -> tuple[int, ...]:
    if not 1 < len(dense) <= MOST_COLUMNS or np.diff(dense).min() < NARROWEST_COLUMN * glyph_px:
        return ()
    between = zip(dense[:-1, 1], dense[1:, 0], strict=True)
    return tuple(_emptiest(profile, start, end) for start, end in between)


def _distance_to_gap(outwards: np.ndarray) -> int:
    """Ragged lines reach beyond the dense part. They end where type stops, or starts again."""
    is_gap = (outwards < EMPTY) | (outwards > np.minimum.accumulate(outwards) + 2 * EMPTY)
    return int(outwards[: is_gap.argmax() + 1].argmin()) if is_gap.any() else len(outwards)


def _emptiest(profile: np.ndarray, start: int, end: int) -> int:
    gutter = profile[start:end]
    return int(start + ranked(np.flatnonzero(gutter <= gutter.min() + EMPTY)))


def _column(
    view: PageView, start: float, end: float, is_part: bool, gutters: tuple[int, ...]
) -> Column | None:
    glyphs = view.glyphs[(view.glyphs.right > start) & (view.glyphs.left < end)]
    if not glyphs:
        return None
    lines = find_lines(glyphs, len(view.page.ink))
    if len(lines) < FEWEST_LINES:
        return None
    left, right = int(ranked(lines.left, 0.15)), int(ranked(lines.right, 0.9))
    rules = view.rules[(view.rules.right > left) & (view.rules.left < right)]
    return Column(Layout(lines, rules, left, max(right, left + 1)), glyphs, is_part, gutters)
