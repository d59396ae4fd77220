"""Turns a measure into words, so that a linear model can weigh it and a reader can follow."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise


class _Ranges:
    def __init__(self, wording: str, edges: Sequence[float], ranges: Sequence[str]) -> None:
        self._edges = edges
        self._phrases = [wording.format(one) for one in ranges]

    def __call__(self, value: float) -> str:
        return self._phrases[bisect_right(self._edges, value)]


class Bands(_Ranges):
    """Phrases for the ranges between `edges`: `wording` with "under 2" or "5 or more" in it."""

    def __init__(self, wording: str, *edges: float, style: str = "g") -> None:
        written = [format(edge, style) for edge in edges]
        between = (f"{low} to under {high}" for low, high in pairwise(written))
        ranges = [f"under {written[0]}", *between, f"{written[-1]} or more"]
        super().__init__(wording, edges, ranges)


class Counts(_Ranges):
    """The same for whole numbers of a `noun`: "no lines", "1 line" or "8 to 10 lines"."""

    def __init__(self, wording: str, noun: str, *edges: int, least: int = 0) -> None:
        closed = (_whole_range(low, high - 1, noun) for low, high in pairwise([least, *edges]))
        super().__init__(wording, edges, [*closed, f"{edges[-1]} or more {noun}s"])


def _whole_range(first: int, last: int, noun: str) -> str:
    if first == last:
        return f"1 {noun}" if first == 1 else f"{first or 'no'} {noun}s"
    return f"{first} {'or' if last == first + 1 else 'to'} {last} {noun}s"
