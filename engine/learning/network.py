"""A network with one hidden layer, in plain arrays. It draws smooth borders where trees step."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

# In standard deviations. A page unlike any other must not get an extreme score from one measure.
FURTHEST = 4


def standardised(rows: np.ndarray, mean: np.ndarray, spread: np.ndarray) -> np.ndarray:
    return ((rows - mean) / spread).clip(-FURTHEST, FURTHEST).astype(np.float32, copy=False)


def chance_of(log_odds: np.ndarray) -> np.ndarray:
    """By tanh, which cannot overflow."""
    return (1 + np.tanh(log_odds / 2)) / 2


@dataclass(frozen=True)
class Network:
    mean: np.ndarray
    spread: np.ndarray
    hidden_weights: np.ndarray
    hidden_bias: np.ndarray
    output_weights: np.ndarray
    output_bias: np.ndarray

    def predict(self, rows: np.ndarray) -> np.ndarray:
        """Log odds, or a column of scores for each class if there are more than two."""
        hidden = standardised(rows, self.mean, self.spread) @ self.hidden_weights
        hidden += self.hidden_bias
        return np.maximum(hidden, 0, out=hidden) @ self.output_weights + self.output_bias

    @classmethod
    def from_perceptron(cls, model: Any, mean: np.ndarray, spread: np.ndarray) -> "Network":
        """From an MLPClassifier that was fitted to `standardised` rows."""
        (hidden, output), (hidden_bias, output_bias) = model.coefs_, model.intercepts_
        return cls(mean, spread, hidden, hidden_bias, output.squeeze(), output_bias)

    @classmethod
    def averaged(cls, parts: Sequence["Network"]) -> "Network":
        """One wide network. The parts must standardise alike."""
        return replace(
            parts[0],
            hidden_weights=np.hstack([part.hidden_weights for part in parts]),
            hidden_bias=np.hstack([part.hidden_bias for part in parts]),
            output_weights=np.hstack([part.output_weights for part in parts]) / len(parts),
            output_bias=np.mean([part.output_bias for part in parts], axis=0),
        )

    def to_arrays(self) -> dict[str, np.ndarray]:
        return dict(vars(self))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Network":
        return cls(*(arrays[field.name] for field in fields(cls)))
