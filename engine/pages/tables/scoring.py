"""Reads and applies a model's two parts: how like a table a region is, and how whole."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine.learning.network import Network, chance_of
from engine.learning.trees import Trees

# In standard deviations: no single odd measure may decide the linear score.
FURTHEST = 5
# An outline's area counts to this power, since no cell is read from what a box leaves out.
LARGER = 0.3
# The names of the second part's arrays start so.
OUTLINE = "outline_"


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


def read_outline(arrays: Mapping[str, np.ndarray]) -> Network | Trees:
    own = {n.removeprefix(OUTLINE): array for n, array in arrays.items() if n.startswith(OUTLINE)}
    return Trees.from_arrays(own) if "roots" in own else Network.from_arrays(own)


def score(scorer: Network | LinearBlend, measures: np.ndarray) -> np.ndarray:
    """Log odds. Measures are only ever appended, and a model reads those that it learned from."""
    known = scorer.mean if isinstance(scorer, Network) else scorer.centres
    return scorer.predict(np.ascontiguousarray(measures[:, : len(known)]))


def wholeness(outline: Network | Trees, measures: np.ndarray, areas: np.ndarray) -> np.ndarray:
    """From 0 to 1. Models from 0.1.0 have a forest."""
    if isinstance(outline, Trees):
        return outline.predict(measures)
    return chance_of(score(outline, measures)) * areas**LARGER
