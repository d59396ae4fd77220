"""Lays out a line chart, from zero on both axes, for an SVG."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

# The plot's own size; the template's viewBox adds room for the axes and the key.
WIDTH, HEIGHT = 460, 220
DASHES = ("none", "8 4", "2 4")
MOST_STEPS = 5


@dataclass(frozen=True)
class Line:
    name: str
    points: str
    dashes: str
    key_x: int


@dataclass(frozen=True)
class Chart:
    title: str
    across_title: str
    lines: list[Line]
    # Each tick's position, and its text.
    across: list[tuple[int, str]]
    down: list[tuple[int, str]]


def draw_chart(
    title: str,
    across_title: str,
    xs: Sequence[float],
    series: Mapping[str, Sequence[float]],
    top: float | None = None,
) -> Chart:
    """Charts that are to be compared side by side give the same `top`."""
    across, down = _ticks(max(xs)), _ticks(top or max(map(max, series.values())))

    def x(value: float) -> int:
        return round(WIDTH * value / across[-1])

    def y(value: float) -> int:
        return round(HEIGHT * (1 - value / down[-1]))

    lines = [
        Line(
            name,
            " ".join(f"{x(at)},{y(value)}" for at, value in zip(xs, values, strict=True)),
            DASHES[number],
            number * WIDTH // len(DASHES),
        )
        for number, (name, values) in enumerate(series.items())
    ]
    return Chart(
        title,
        across_title,
        lines,
        across=[(x(tick), f"{tick:,.10g}") for tick in across],
        down=[(y(tick), f"{tick:,.10g}") for tick in down],
    )


def _ticks(highest: float) -> list[float]:
    """Round numbers from 0 to just past the highest."""
    highest = highest or 1
    unit = 10 ** math.floor(math.log10(highest / MOST_STEPS))
    step = next(unit * times for times in (1, 2, 5, 10) if unit * times * MOST_STEPS >= highest)
    return [step * number for number in range(math.ceil(highest / step) + 1)]
