"""Lays out Olex-GA's fitness curve for an SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

# The plot's own size; the template's viewBox adds room for the axes.
WIDTH, HEIGHT = 480, 220
GENERATION_STEP = 15


@dataclass(frozen=True)
class Tick:
    position: int
    text: str


@dataclass(frozen=True)
class Curve:
    # The `points` of two polylines.
    best: str
    mean: str
    across: list[Tick]
    down: list[Tick]


def draw_curve(best: Sequence[float], mean: Sequence[float]) -> Curve:
    """The scale runs from the tenth below the least fitness up to 1."""
    lowest_tenth = min(math.floor(10 * min(mean)), 9)

    def x(generation: int) -> int:
        return round(WIDTH * generation / (len(best) - 1))

    def y(fitness: float) -> float:
        return HEIGHT * (1 - fitness) / (1 - lowest_tenth / 10)

    def points(values: Sequence[float]) -> str:
        return " ".join(f"{x(at)},{y(fitness):.1f}" for at, fitness in enumerate(values))

    return Curve(
        points(best),
        points(mean),
        across=[Tick(x(at), str(at)) for at in range(0, len(best), GENERATION_STEP)],
        down=[Tick(round(y(tenth / 10)), f"{tenth / 10:.1f}") for tenth in range(lowest_tenth, 11)],
    )
