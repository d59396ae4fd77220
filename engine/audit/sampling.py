"""Draws the lines that people check, each with a known probability."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.audit.estimates import Forecast

Numbers = NDArray[np.float64]

# This share of the draws follows the estimated errors. The rest takes a page by its length and
# any of its lines alike, so that no line is out of reach however wrong the estimates are.
GUIDED = 0.5
MOST_DRAWS = 3000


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
    chances = _chances(of_pages[:, 0], of_pages[:, 1], total)
    # Unlike its distributions, NumPy keeps this stream the same from version to version.
    numbers = np.random.RandomState(seed).random_sample((count, 2))
    drawn_pages, draws = _pick(chances, numbers[:, 0]), {}
    for page in np.unique(drawn_pages).tolist():
        lines = _adding_up_to(of_pages[page], np.array(lines_of(page), float))
        # A short line has as many specks and lost words as a long one.
        of_lines = _chances(of_pages[page, 0] / len(lines), lines[:, 1], total)
        turns = np.flatnonzero(drawn_pages == page).tolist()
        for turn, line in zip(turns, _pick(of_lines, numbers[turns, 1]).tolist(), strict=True):
            draws[turn] = Draw(page, line, float(of_lines[line]), Forecast(*lines[line].tolist()))
    return [draws[turn] for turn in range(count)]


def _chances(characters: ArrayLike, errors: Numbers, total: Forecast) -> Numbers:
    unguided = np.broadcast_to(characters, errors.shape) / total.characters
    return (1 - GUIDED) * unguided + GUIDED * errors / total.errors if total.errors else unguided


def _adding_up_to(page: Numbers, lines: Numbers) -> Numbers:
    """Rounding must not bias the result."""
    lengths = lines[:, 0].clip(1)
    errors = lines[:, 1] if lines[:, 1].any() else lengths
    return np.c_[lengths / lengths.sum(), errors / errors.sum()] * page


def _pick(weights: Numbers, numbers: Numbers) -> NDArray[np.intp]:
    ends = weights.cumsum()
    return np.searchsorted(ends, numbers * ends[-1], side="right")
