"""Measures of print that change their sign when the page is turned on its head."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from engine.packages.pages.printing import Print, glyphs_of
from engine.packages.pages.vectors import in_bytes

# Around a point of ink, in usual heights of a glyph.
ACROSS, DOWN = np.linspace(-0.5, 0.5, 5), np.linspace(-1, 1, 9)
POINTS = 8000
LEAST_LETTERS = 60


def stance_of(page: Print) -> bytes:
    """How often ink lies at two places around a point of ink, less the same on the turned page.

    Pairs of points look the same either way up, so it takes three.
    """
    if page.letters < LEAST_LETTERS:
        return b""
    margin = round(page.glyph_px) + 1
    ink, letters = (
        cv2.copyMakeBorder(one, margin, margin, margin, margin, cv2.BORDER_CONSTANT, value=0)
        for one in (page.ink, page.lettering)
    )
    points = np.flatnonzero(letters.view(bool))
    points = points[:: 1 + len(points) // POINTS]
    down, across = (np.rint(steps * page.glyph_px).astype(int) for steps in (DOWN, ACROSS))
    offsets = np.add.outer(down * ink.shape[1], across).ravel()
    around = ink.ravel().take(offsets[:, None] + points).astype(np.float32)
    around -= around.mean(axis=1, keepdims=True)
    together = around @ around.T / len(points)
    return in_bytes((together - together[::-1, ::-1])[_distinct(len(together))])


@cache
def _distinct(count: int) -> NDArray[np.bool_]:
    first, second = np.indices((count, count))
    return (first < second) & (first + second < count - 1)


def ascent_of(page: Print) -> float:
    """By how much more letters line up at their feet than at their heads, in standard errors."""
    if not page.rows:
        return 0.0
    glyphs, slack = glyphs_of(page.rows), max(1, page.glyph_px / 6)
    are_neighbours = np.ones(len(glyphs), bool)
    are_neighbours[np.cumsum([len(row.glyphs) for row in page.rows]) - 1] = False
    at_foot, at_head = (
        (np.abs(np.diff(edge)) <= slack) & are_neighbours[:-1]
        for edge in (glyphs.bottom, glyphs.top)
    )
    feet, heads = np.count_nonzero(at_foot > at_head), np.count_nonzero(at_head > at_foot)
    return round(float((feet - heads) / np.sqrt(feet + heads + 1)), 1)
