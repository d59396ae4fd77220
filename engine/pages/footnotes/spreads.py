"""Cuts a double-page spread into its leaves, which seldom lie at the same angle."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.pages.view import PageView
from engine.reading.marks import find_glyphs_and_rules
from engine.reading.preparation import PreparedPage, levelled

# How far from the middle the fold may lie, as a share of the width.
FURTHEST_FOLD = 0.12


@dataclass(frozen=True)
class Leaf:
    view: PageView
    spread: PreparedPage
    left_px: int

    def on_page(self, rectangles: np.ndarray) -> np.ndarray:
        """From pixels of the leaf's ink to fractions of the whole page."""
        on_leaf = self.view.page.all_on_original(rectangles) * (self.view.page.ink.shape[::-1] * 2)
        return self.spread.all_on_original(on_leaf + np.array([self.left_px, 0] * 2))


def split_spread(view: PageView, gutters: Sequence[int]) -> list[Leaf]:
    """Two leaves, or none unless the page is wider than tall and has a gutter near its middle."""
    height, width = view.page.ink.shape
    fold = min(gutters, key=lambda gutter: abs(gutter - width / 2), default=0)
    if width <= height or abs(fold / width - 0.5) > FURTHEST_FOLD:
        return []
    return [_leaf(view, 0, fold), _leaf(view, fold, width)]


def _leaf(spread: PageView, left: int, right: int) -> Leaf:
    page = levelled(np.ascontiguousarray(spread.page.ink[:, left:right]))
    return Leaf(PageView(page, *find_glyphs_and_rules(page.ink), text_lines=()), spread.page, left)
