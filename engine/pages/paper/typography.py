"""Measures the type of all a page's lines at once. Lengths are in pixels."""

from dataclasses import dataclass

import cv2
import numpy as np

from engine.pages.lines import Layout
from engine.reading.marks import row_sums, run_lengths
from engine.reading.paged import Pixels


@dataclass(frozen=True)
class Typography:
    """One value a line in each array."""

    baseline: np.ndarray
    # Four views of the size of the type, each fooled by different things.
    x_height: np.ndarray
    short_glyph_height: np.ndarray
    tall_glyph_height: np.ndarray
    stem_spacing: np.ndarray
    stem_width: np.ndarray


def measure_type(layout: Layout, ink: Pixels) -> Typography:
    lines = layout.lines
    # Every pixel row of every line, end to end, with where each line's rows start.
    heights = lines.bottom - lines.top
    starts = heights.cumsum() - heights
    rows = np.arange(heights.sum()) + np.repeat(lines.top - starts, heights)

    block = ink[:, lines.left.min() : lines.right.max()]
    ink_by_row = row_sums(block)[rows] + 1
    stems_by_row = row_sums(cv2.subtract(block[:, 1:], block[:, :-1]))[rows] + 1
    # The core is the band of dense rows. Soft edges give its height to a fraction of a pixel.
    densest = np.repeat(_mean_between(ink_by_row, starts, 0.7, 1), heights)
    in_core = (2.5 * ink_by_row / densest - 0.75).clip(0, 1)
    x_height = np.add.reduceat(in_core, starts)
    stems = np.add.reduceat(in_core * stems_by_row, starts)
    return Typography(
        baseline=_mean_between(lines.glyphs.bottom, lines.starts, 0.2, 0.6),
        x_height=x_height,
        short_glyph_height=_mean_between(lines.glyphs.height, lines.starts, 0.15, 0.5),
        tall_glyph_height=_mean_between(lines.glyphs.height, lines.starts, 0.7, 0.95),
        stem_spacing=lines.covered * x_height / stems,
        stem_width=np.add.reduceat(in_core * ink_by_row, starts) / stems,
    )


def _mean_between(values: np.ndarray, starts: np.ndarray, low: float, high: float) -> np.ndarray:
    """Each run's mean between two quantiles: robust like a median, yet finer than a pixel."""
    counts = run_lengths(starts, len(values))
    offsets = np.repeat(np.arange(len(starts)) * (int(values.max()) + 1), counts)
    sums = np.append(0, (np.sort(values + offsets) - offsets).cumsum())
    first = starts + (low * counts).astype(int)
    end = starts + np.minimum((high * counts).astype(int) + 1, counts)
    return (sums[end] - sums[first]) / (end - first)
