"""Joins the views' scores into probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from engine.genre.lexicon import Array
from engine.genre.vocabulary import GENRES

# By view, a score for each genre. A view that cannot judge the document is left out.
Evidence = dict[str, Array]
CUES = "cues"


@dataclass(frozen=True)
class Blend:
    """How far each view is believed, when just these views can judge."""

    weights: dict[str, float]
    # How much of its group's mean score a genre gets as well.
    group_weight: float
    # The least confidence that needs no review; None if these views never proved that reliable.
    threshold: float | None
    # The least that the cues must say for such an answer.
    least_support: float | None = None

    def is_sure(self, probabilities: Array, evidence: Evidence) -> bool:
        if self.threshold is None or probabilities.max() < self.threshold:
            return False
        return self.least_support is None or support(probabilities, evidence) >= self.least_support

    def probabilities(self, evidence: Evidence, genres: Sequence[str]) -> Array:
        summed = sum(weight * evidence[view] for view, weight in self.weights.items())
        logits = self._spread(genres) @ summed
        odds = np.exp(logits - logits.max())
        return odds / odds.sum()

    def direction(self, genre: str, genres: Sequence[str]) -> Array:
        """How the summed scores move one genre's log-odds against the average genre's."""
        spread = self._spread(genres)
        return spread[genres.index(genre)] - spread.mean(0)

    def _spread(self, genres: Sequence[str]) -> Array:
        return np.eye(len(genres)) + self.group_weight * group_means(tuple(genres))


def support(probabilities: Array, evidence: Evidence) -> float:
    return float(evidence[CUES][probabilities.argmax()])


@lru_cache(maxsize=16)
def group_means(genres: tuple[str, ...]) -> Array:
    """The matrix that averages scores within groups. A library's own genre is a group of one."""
    groups = np.array([GENRES[genre].group if genre in GENRES else genre for genre in genres])
    same = groups[:, None] == groups
    return same / same.sum(0)
