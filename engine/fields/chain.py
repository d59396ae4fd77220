"""Forward-backward over chains of labels, for many documents at once."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.patterns.matches import Indexes

Weights = NDArray[np.float32]

# Keeps every label possible, so that no step divides by zero.
FLOOR = 1e-30


@dataclass(frozen=True)
class Beliefs:
    # Fragments by labels: the log-odds that the rest of the chain adds to each label.
    context: NDArray[np.float64]
    # Fragments by labels: each label's probability.
    marginals: NDArray[np.float64]
    # Labels by labels: how often each is expected to be followed by each.
    pairs: NDArray[np.float64]


class Chains:
    """Rows that lie one chain after another, rearranged so that each step is one slice."""

    def __init__(self, lengths: Indexes) -> None:
        starts = lengths.cumsum() - lengths
        steps = np.arange(lengths.sum()) - np.repeat(starts, lengths)
        # The longest chains come first in each step, so those that go on are a prefix.
        self._order = np.lexsort((-np.repeat(lengths, lengths), steps))
        self._restore = np.argsort(self._order)
        widths = np.bincount(steps).tolist()
        begins = (np.cumsum(widths) - widths).tolist()
        self._links = [
            (slice(before, before + width), slice(begin, begin + width))
            for before, begin, width in zip(begins, begins[1:], widths[1:], strict=False)
        ]
        self._later = slice(len(lengths), None)
        self._earlier = self._restore[self._order[self._later] - 1]

    def beliefs(self, evidence: NDArray[np.floating], transitions: Weights) -> Beliefs:
        """`evidence` is fragments by labels, and `transitions` labels by the labels that follow."""
        scores = evidence[self._order].astype(np.float64)
        own = np.exp(scores - scores.max(axis=1, keepdims=True)) + FLOOR
        step = np.exp(transitions, dtype=np.float64)
        ones = np.ones((len(step), 1))
        forward, backward = np.ones_like(own), np.ones_like(own)
        for before, after in self._links:
            reached = (forward[before] * own[before]) @ step
            np.divide(reached, reached @ ones, out=forward[after])
        for before, after in reversed(self._links):
            reached = (backward[after] * own[after]) @ step.T
            np.divide(reached, reached @ ones, out=backward[before])
        joint = forward * own * backward
        left, right = (forward * own)[self._earlier], (own * backward)[self._later]
        pairs = step * (left.T @ (right / (((left @ step) * right) @ ones)))
        context = np.log(forward * backward)
        return Beliefs(context[self._restore], (joint / (joint @ ones))[self._restore], pairs)
