"""Turns a field's raw score into the chance that its value is right."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.learning.calibration import review_threshold
from engine.records.suggestion import NEEDS_NO_REVIEW

# The share of the values that need no review which must be right.
REQUIRED_ACCURACY = 0.95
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
        parts = (np.array(sources) == source for source in set(sources))
        bars = [review_threshold(chances[part], hits[part], REQUIRED_ACCURACY) for part in parts]
        bar = max(NEEDS_NO_REVIEW, *filter(None, bars)) if all(bars) else None
        return cls(curve.slope, curve.intercept, bar)


def _log_odds(score: float) -> float:
    score = min(max(score, 0.001), 0.999)
    return math.log(score / (1 - score))
