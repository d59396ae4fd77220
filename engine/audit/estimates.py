"""What is estimated of a page. None of it has been measured."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from engine.geometry import Box

# A page with a higher error rate is poor: about one word in four has an error.
POOR = 0.05
# One with no higher a rate is good.
GOOD = 0.02

# So many neighbouring pages of a volume are judged together, and learn from each other.
SPAN_PAGES = 50


class Doubt(NamedTuple):
    """A word that is more likely wrong than right, as a slice of its line's text."""

    start: int
    end: int


class LineEstimate(NamedTuple):
    characters: int
    errors: float
    doubts: tuple[Doubt, ...] = ()


class LostLine(NamedTuple):
    """A row of print that no line of the text covers."""

    box: Box
    # About so many.
    characters: int


class Losses(NamedTuple):
    """What a page's picture has that its text lacks."""

    # From the top down.
    lines: list[LostLine]
    # The characters that are lacking from unknown places.
    unplaced: int = 0

    @classmethod
    def from_json(cls, stored: Sequence[Any]) -> Self:
        lines, unplaced = stored
        return cls([LostLine(Box(*box), characters) for box, characters in lines], unplaced)


@dataclass(frozen=True)
class Estimate:
    # In Tesseract's codes. Empty if it is not known.
    language: str
    # One for each of the layer's `lines`. On a page that cannot be judged they have no errors.
    lines: tuple[LineEstimate, ...]
    # The character error rate and its 90% range, or None and the reason.
    cer: float | None = None
    low: float | None = None
    high: float | None = None
    reason: str = ""
    lost: tuple[LostLine, ...] = ()

    @property
    def characters(self) -> int:
        read = sum(line.characters for line in self.lines)
        return read + sum(line.characters for line in self.lost)


class Forecast(NamedTuple):
    """What is expected of a line, a page or all of them."""

    characters: float
    errors: float
