"""Places estimates and their intervals along one axis, or on a curve."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from engine.ocr.curves import Curve

STEPS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.25)
MAX_STEPS = 5
# A curve's axis reaches at least this low, or one more error on a page would look like a cliff.
CURVE_FLOOR = 0.96


@dataclass(frozen=True)
class Axis:
    """Spans only the accuracies shown, which is why they are drawn as dots and not as bars."""

    ticks: list[float]

    def share(self, accuracy: float) -> float:
        """How far along it stands. An accuracy below zero stands at zero."""
        low, high = self.ticks[0], self.ticks[-1]
        return (max(accuracy, 0) - low) / (high - low)

    def place(self, accuracy: float) -> str:
        """An SVG length."""
        return f"{self.share(accuracy):.2%}"


def axis_for(accuracies: Iterable[float | None]) -> Axis:
    shown = [max(accuracy, 0) for accuracy in accuracies if accuracy is not None] or [0, 1]
    for step in STEPS:
        last = max(1, math.ceil(max(shown) / step))
        first = min(last - 1, math.floor(min(shown) / step))
        if last - first <= MAX_STEPS:
            break
    return Axis([number * step for number in range(first, last + 1)])


@dataclass(frozen=True)
class Frame:
    """The plotting area of a curve, in the units of its SVG."""

    axis: Axis
    numbers: Sequence[float]
    is_logarithmic: bool

    WIDTH, HEIGHT = 440, 230
    LEFT, RIGHT, TOP, BOTTOM = 72, 412, 22, 200
    # The room that a point's labels need.
    LABEL_WIDTH = 44

    def x(self, number: float) -> float:
        scale = math.log if self.is_logarithmic else float
        low, high = scale(self.numbers[0]), scale(self.numbers[-1])
        return round(self.LEFT + (self.RIGHT - self.LEFT) * (scale(number) - low) / (high - low), 1)

    def y(self, accuracy: float) -> float:
        return round(self.BOTTOM - (self.BOTTOM - self.TOP) * self.axis.share(accuracy), 1)

    @property
    def labelled(self) -> list[float]:
        """The numbers whose labels do not run into each other."""
        kept = [self.numbers[0]]
        for number in self.numbers:
            if self.x(number) - self.x(kept[-1]) >= self.LABEL_WIDTH:
                kept.append(number)
        return kept


def frame_for(curve: Curve) -> Frame:
    numbers = [number for number, _ in curve.points]
    ends = [end for _, group in curve.points for end in group.char_interval or ()]
    accuracies = [group.counts.char_accuracy for _, group in curve.points]
    axis = axis_for([CURVE_FLOOR, *ends, *accuracies])
    # Resolutions are chosen by doubling.
    return Frame(axis, numbers, curve.condition == "resolution" and numbers[0] > 0)
