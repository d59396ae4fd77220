"""Finds the scales of charts in a text layer: numbers that fall in equal steps."""

import re
from collections.abc import Sequence

import numpy as np

from engine.geometry import Box
from engine.reading.marks import spans
from engine.text.printed import PrintedLine

NAMES = ("has_scale", "scale_share")
NUMBER = re.compile(r"[$€£]?(-?\d{1,9}(?:\.\d{1,6})?)%?")
THOUSANDS = re.compile(r"[, ](?=\d{3}\b)")
FEWEST_TICKS = 4
# In fractions of the page: how well ticks line up, and how far they may stand from their plot.
IN_LINE, REACH = 0.006, 0.05
# A table's years may fall in equal steps too.
YEARS = 1500, 2100


def measure_scales(lines: Sequence[PrintedLine], boxes: Sequence[Box]) -> np.ndarray:
    """A row for each box, in the order of NAMES."""
    numbers = [
        (float(number[1]), *line.box)
        for line in lines
        if (number := NUMBER.fullmatch(THOUSANDS.sub("", line.text.strip()).replace(",", ".")))
    ]
    values, x0, y0, x1, y1 = np.array(numbers).reshape(-1, 5).T
    is_tick = _ticks(values, x0, y0) | _ticks(values, x1, y0)
    left, top, right, bottom = np.array(boxes).T[:, :, None]
    is_near = (x1 > left - REACH) & (x0 < right + REACH) & (y1 > top) & (y0 < bottom)
    ticks = (is_near & is_tick).sum(axis=1)
    return np.c_[ticks > 1, ticks / (is_near.sum(axis=1) + 1)]


def _ticks(values: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Whether each number is of a scale that lines up by this edge."""
    is_tick, across = np.zeros(len(values), bool), x.argsort()
    for column in np.split(across, np.flatnonzero(np.diff(x[across]) > IN_LINE) + 1):
        down = column[y[column].argsort()]
        if len(down) < FEWEST_TICKS:
            continue
        falls = -np.diff(values[down]).round(6)
        for first, last in spans((falls[1:] == falls[:-1]) & (falls[1:] > 0)):
            run = down[first : last + 2]
            are_years = YEARS[0] < values[run].min() and values[run].max() < YEARS[1]
            is_tick[run] = len(run) >= FEWEST_TICKS and not are_years
    return is_tick
