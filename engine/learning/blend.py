"""Boosted trees and a network together. They err on different rows, so their mean beats both."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from engine.learning.network import Network
from engine.learning.trees import Trees


@dataclass(frozen=True)
class Blend:
    trees: Trees
    network: Network

    def predict(self, rows: np.ndarray) -> np.ndarray:
        """Log odds."""
        return (self.trees.predict(rows) + self.network.predict(rows)) / 2

    @classmethod
    def averaged(cls, parts: Sequence["Blend"]) -> "Blend":
        trees, networks = [one.trees for one in parts], [one.network for one in parts]
        return cls(Trees.averaged(trees), Network.averaged(networks))

    def to_arrays(self) -> dict[str, np.ndarray]:
        return self.trees.to_arrays() | self.network.to_arrays()

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Blend":
        return cls(Trees.from_arrays(arrays), Network.from_arrays(arrays))
