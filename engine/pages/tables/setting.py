"""Measures how a region's lines were set, from their order and type in a PDF's text layer."""

from collections.abc import Sequence

import numpy as np

from engine.geometry import Box
from engine.text.printed import PrintedLine

NAMES = ("steps_across", "returns", "set_by_column", "bold_head")
# In fractions of the page.
SAME_ROW, TALL_COLUMN = 0.005, 0.6


def measure_setting(lines: Sequence[PrintedLine], boxes: Sequence[Box]) -> np.ndarray:
    """A row for each box, in the order of NAMES. `lines` are in the order of the file."""
    edges = np.array([line.box for line in lines])
    is_bold = np.array([all(span.bold for span in line.spans) for line in lines])
    x, y = ((edges[:, :2] + edges[:, 2:]) / 2).T
    measures = np.zeros((len(boxes), len(NAMES)))
    for row, box in zip(measures, boxes, strict=True):
        inside = (x > box.x0) & (x < box.x1) & (y > box.y0) & (y < box.y1)
        if inside.sum() > 3:
            row[:] = *_order(edges[inside]), _bold_head(y[inside], is_bold[inside])
    return measures


def _order(edges: np.ndarray) -> tuple[float, float, bool]:
    """A table is written row by row, and a list in columns one column after another."""
    x0, y0, x1, y1 = edges.T
    goes_across = (x0[1:] > x1[:-1]) & (y0[1:] < y1[:-1])
    goes_back = (x1[1:] < x0[:-1]) & (y0[1:] > y0[:-1] + SAME_ROW)
    climbs = y0[:-1] - y0[1:] > TALL_COLUMN * np.ptp(y0)
    return goes_across.mean(), goes_back.sum(), (climbs & goes_across).any()


def _bold_head(middles: np.ndarray, is_bold: np.ndarray) -> float:
    is_head = middles < middles.min() + SAME_ROW
    if is_head.sum() < 2 or is_head.all():
        return 0.0
    return is_bold[is_head].mean() - is_bold[~is_head].mean()
