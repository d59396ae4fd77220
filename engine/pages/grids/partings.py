"""Chooses the few places along one axis that part the most neighbours, and cut the least print."""

from collections.abc import Iterator, Sequence

import numpy as np


class Partings:
    """`gaps` lie between neighbours. Each of the `prints` has a start, an end and a cost to cut."""

    def __init__(
        self, gaps: Sequence[tuple[float, float]], prints: Sequence[tuple[float, float, float]]
    ) -> None:
        self._gaps = np.reshape([gap for gap in gaps if gap[0] < gap[1]], (-1, 2))
        spans = np.reshape([one for one in prints if one[0] < one[1]], (-1, 3))
        self._stops = np.unique(np.concatenate([self._gaps.ravel(), spans[:, :2].ravel()]))
        self._cost = self._depth(spans[:, :2], spans[:, 2]).round(6)

    def crossing(self, place: float) -> float:
        stretch = int(np.searchsorted(self._stops, place)) - 1
        return float(self._cost[stretch]) if 0 <= stretch < len(self._cost) else 0.0

    def take(self, place: float) -> int:
        """Part the neighbours here. It says how many were not yet parted."""
        parted = (self._gaps[:, 0] <= place) & (place <= self._gaps[:, 1])
        self._gaps = self._gaps[~parted]
        return int(parted.sum())

    def best_first(self) -> Iterator[tuple[float, int]]:
        """Each further place that parts more than it costs, with the number that it parts."""
        while len(self._gaps):
            depth = self._depth(self._gaps, np.ones(len(self._gaps)))
            worth = np.where(depth > 0, depth - self._cost, 0)
            if worth.max() <= 0:
                return
            runs = np.flatnonzero(np.diff(worth == worth.max(), prepend=False, append=False))
            start, end = max(self._stops[runs].reshape(-1, 2), key=lambda run: run[1] - run[0])
            place = float(start + end) / 2
            if not (parted := self.take(place) or self.take(start)):
                return
            yield place, parted

    def _depth(self, spans: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """For each stretch between two stops, the weight of the spans that cover it."""
        starts, ends = np.searchsorted(self._stops, spans).T
        count = len(self._stops)
        return (np.bincount(starts, weights, count) - np.bincount(ends, weights, count)).cumsum()[
            :-1
        ]
