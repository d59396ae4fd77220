"""Turns a measure into words, so that a linear model can weigh it and a reader can follow."""

from bisect import bisect_right
from itertools import pairwise


class Bands:
    """Phrases for the ranges between `edges`: `wording` with "under 2" or "2 to 5" in it."""

    def __init__(self, wording: str, *edges: float, style: str = "g") -> None:
        written = [format(edge, style) for edge in edges]
        between = (f"{low} to under {high}" for low, high in pairwise(written))
        ranges = [f"under {written[0]}", *between, f"{written[-1]} or more"]
        self._edges = edges
        self._phrases = [wording.format(one) for one in ranges]

    def __call__(self, value: float) -> str:
        return self._phrases[bisect_right(self._edges, value)]
