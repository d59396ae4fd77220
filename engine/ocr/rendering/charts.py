"""Places estimates and their intervals along one axis."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

STEPS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.25)
MAX_STEPS = 5


@dataclass(frozen=True)
class Axis:
    """Spans only the accuracies shown, which is why they are drawn as dots and not as bars."""

    ticks: list[float]

    def place(self, accuracy: float) -> str:
        """An SVG length. An accuracy below zero stands at zero."""
        low, high = self.ticks[0], self.ticks[-1]
        return f"{(max(accuracy, 0) - low) / (high - low):.2%}"


def axis_for(accuracies: Iterable[float | None]) -> Axis:
    shown = [max(accuracy, 0) for accuracy in accuracies if accuracy is not None] or [0, 1]
    for step in STEPS:
        last = max(1, math.ceil(max(shown) / step))
        first = min(last - 1, math.floor(min(shown) / step))
        if last - first <= MAX_STEPS:
            break
    return Axis([number * step for number in range(first, last + 1)])
