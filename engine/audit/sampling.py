"""Draws the lines that people check, each with a known probability."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# This share of the draws follows the estimated errors. The rest follows length alone, so that no
# line is out of reach however wrong the estimates are.
GUIDED = 0.5
MOST_DRAWS = 3000


class Forecast(NamedTuple):
    """What is expected of a line, a page or all of them."""

    characters: float
    errors: float


class Draw(NamedTuple):
    # Its places among the pages, and among that page's lines.
    page: int
    line: int
    probability: float
    forecast: Forecast


def total_of(forecasts: Sequence[Forecast]) -> Forecast:
    return Forecast(*np.reshape(forecasts, (-1, 2)).sum(axis=0).tolist())


def draw_lines(
    pages: Sequence[Forecast],
    lines_of: Callable[[int], Sequence[Forecast]],
    seed: int,
    count: int = MOST_DRAWS,
) -> list[Draw]:
    """With replacement, so a line may come again. Each page's lines are asked for once at most."""
    total, of_pages = total_of(pages), np.array(pages, float)
    chances = _chances(of_pages, total)
    # Unlike its distributions, NumPy keeps this stream the same from version to version.
    numbers = np.random.RandomState(seed).random_sample((count, 2))
    drawn_pages, draws = _pick(chances, numbers[:, 0]), {}
    for page in np.unique(drawn_pages).tolist():
        lines = _adding_up_to(of_pages[page], np.array(lines_of(page), float))
        of_lines, turns = _chances(lines, total), np.flatnonzero(drawn_pages == page)
        for turn, line in zip(turns, _pick(of_lines, numbers[turns, 1]).tolist(), strict=True):
            draws[turn] = Draw(page, line, float(of_lines[line]), Forecast(*lines[line].tolist()))
    return [draws[turn] for turn in range(count)]


def _chances(forecasts: NDArray[np.float64], total: Forecast) -> NDArray[np.float64]:
    by_length = forecasts[:, 0] / total.characters
    if not total.errors:
        return by_length
    return (1 - GUIDED) * by_length + GUIDED * forecasts[:, 1] / total.errors


def _adding_up_to(page: NDArray[np.float64], lines: NDArray[np.float64]) -> NDArray[np.float64]:
    """Rounding must not bias the result. A line has a character at least, or none would draw it."""
    lengths = lines[:, 0].clip(1)
    errors = lines[:, 1] if lines[:, 1].any() else lengths
    return np.c_[lengths / lengths.sum(), errors / errors.sum()] * page


def _pick(weights: NDArray[np.float64], numbers: NDArray[np.float64]) -> NDArray[np.intp]:
    ends = weights.cumsum()
    return np.searchsorted(ends, numbers * ends[-1], side="right")
