"""Reads a model's scorer, which says how like a table a region is."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine.learning.network import Network
from engine.learning.trees import Trees

# In standard deviations: no single odd measure may decide the linear score.
FURTHEST = 5


@dataclass(frozen=True)
class LinearBlend:
    """The scorer of models from 0.1.0: the mean of boosted trees and a linear model."""

    trees: Trees
    centres: np.ndarray
    scales: np.ndarray
    weights: np.ndarray
    intercept: np.ndarray

    def predict(self, rows: np.ndarray) -> np.ndarray:
        scaled = (rows - self.centres) / self.scales
        linear = scaled.clip(-FURTHEST, FURTHEST) @ self.weights + self.intercept
        return (self.trees.predict(rows) + linear) / 2

    def to_arrays(self) -> dict[str, np.ndarray]:
        linear = {name: array for name, array in vars(self).items() if name != "trees"}
        return linear | self.trees.to_arrays("boosted_")


def read_scorer(arrays: Mapping[str, np.ndarray]) -> Network | LinearBlend:
    if "centres" not in arrays:
        return Network.from_arrays(arrays)
    linear = (arrays[name] for name in ("centres", "scales", "weights", "intercept"))
    return LinearBlend(Trees.from_arrays(arrays, "boosted_"), *linear)


def score(scorer: Network | LinearBlend, measures: np.ndarray) -> np.ndarray:
    """Measures are only ever appended, and a scorer reads as many as it learned from."""
    known = scorer.mean if isinstance(scorer, Network) else scorer.centres
    return scorer.predict(np.ascontiguousarray(measures[:, : len(known)]))
