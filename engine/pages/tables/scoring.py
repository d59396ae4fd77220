"""Scores how like a table a region is."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine.learning.trees import Trees

# In standard deviations: no single odd measure may decide the linear score.
FURTHEST = 5


@dataclass(frozen=True)
class Scorer:
    """The mean of boosted trees and a linear model, which heeds cues too rare for trees."""

    trees: Trees
    centres: np.ndarray
    scales: np.ndarray
    weights: np.ndarray
    intercept: np.ndarray

    def log_odds(self, measures: np.ndarray) -> np.ndarray:
        linear = standardise(measures, self.centres, self.scales) @ self.weights + self.intercept
        return (self.trees.predict(measures) + linear) / 2

    def to_arrays(self) -> dict[str, np.ndarray]:
        linear = {name: array for name, array in vars(self).items() if name != "trees"}
        return linear | self.trees.to_arrays("boosted_")

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Scorer":
        linear = (arrays[name] for name in ("centres", "scales", "weights", "intercept"))
        return cls(Trees.from_arrays(arrays, "boosted_"), *linear)


def standardise(measures: np.ndarray, centres: np.ndarray, scales: np.ndarray) -> np.ndarray:
    return ((measures - centres) / scales).clip(-FURTHEST, FURTHEST)
