"""Turns a field's raw score into the chance that its value is right."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.learning.calibration import ASSUMED_ERRORS
from engine.records.suggestion import NEEDS_NO_REVIEW

# Of the values that need no review, 95% must be right. A bar that is fitted to just that falls
# short on new documents.
REQUIRED_ACCURACY = 0.97
JUST_DOUBTFUL = NEEDS_NO_REVIEW - 0.01


@dataclass(frozen=True)
class Calibration:
    slope: float = 1
    intercept: float = 0
    # The chance from which values proved right often enough, if they ever did.
    bar: float | None = None

    def chance(self, score: float) -> float:
        return 1 / (1 + math.exp(-self.slope * _log_odds(score) - self.intercept))

    def confidence(self, score: float) -> float:
        """Its chance, but held under the level that needs no review until that is earned."""
        chance = self.chance(score)
        return chance if self.bar is not None and chance >= self.bar else min(chance, JUST_DOUBTFUL)

    @classmethod
    def fit(cls, scores: Sequence[float], right: Sequence[bool], sources: Sequence[str]) -> Self:
        """Platt's scaling of held-out answers. The bar must hold in each source, easy or hard."""
        from sklearn.linear_model import LogisticRegression

        if not scores:
            return cls()
        hits = np.array(right)
        # Targets short of 1 and 0, so that a few answers cannot teach certainty.
        targets = np.where(hits, 1 - 1 / (hits.sum() + 2), 1 / ((~hits).sum() + 2))
        rows = [[_log_odds(score)] for score in scores]
        fitted = LogisticRegression(C=1000).fit(
            rows * 2, np.repeat([True, False], len(rows)), np.r_[targets, 1 - targets]
        )
        curve = cls(fitted.coef_.item(), fitted.intercept_.item())
        chances = np.array([curve.chance(score) for score in scores])
        return cls(curve.slope, curve.intercept, _bar(chances, hits, np.array(sources)))


def _bar(chances: np.ndarray, right: np.ndarray, sources: np.ndarray) -> float | None:
    for bar in np.unique(chances[chances >= NEEDS_NO_REVIEW]):
        sure = chances >= bar
        parts = (right[sure & (sources == source)] for source in set(sources[sure]))
        is_enough = right[sure].sum() / (sure.sum() + ASSUMED_ERRORS) >= REQUIRED_ACCURACY
        if is_enough and all(part.mean() >= REQUIRED_ACCURACY for part in parts):
            return float(bar)
    return None


def _log_odds(score: float) -> float:
    score = min(max(score, 0.001), 0.999)
    return math.log(score / (1 - score))
