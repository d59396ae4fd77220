"""A small neural network that says of a word how many errors it has, and whether it has any.

Trees that did as well would take most of a page's time. scikit-learn's networks have one loss.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import scipy

HIDDEN = (64, 32)
BATCH = 512
LEARNING_RATE = 0.006
WEIGHT_DECAY = 0.05
MOST_LOG_ERRORS = 3.0


@dataclass(frozen=True)
class Network:
    # Each layer's weights, and then its biases.
    parameters: list[np.ndarray]

    def predict(self, rows: np.ndarray) -> np.ndarray:
        """For each row, the expected errors and the chance of any."""
        return _answers(self._activations(rows)[-1])

    def _activations(self, rows: np.ndarray) -> list[np.ndarray]:
        layers = [rows]
        for at in range(0, len(self.parameters), 2):
            sums = layers[-1] @ self.parameters[at]
            sums += self.parameters[at + 1]
            layers.append(np.maximum(sums, 0, out=sums) if at + 2 < len(self.parameters) else sums)
        return layers

    def _gradients(
        self, rows: np.ndarray, targets: np.ndarray, weights: np.ndarray
    ) -> list[np.ndarray]:
        """Of the Poisson loss and the logistic loss, which have the same form."""
        *layers, sums = self._activations(rows)
        slope, gradients = (_answers(sums) - targets) * weights[:, None], []
        for depth in reversed(range(len(layers))):
            gradients += [slope.sum(axis=0), layers[depth].T @ slope]
            if depth:
                slope = slope @ self.parameters[2 * depth].T * (layers[depth] > 0)
        return gradients[::-1]

    @classmethod
    def fit(
        cls, rows: np.ndarray, targets: np.ndarray, weights: np.ndarray, *, steps: int, seed: int
    ) -> "Network":
        """By AdamW, on standardised rows that are drawn in proportion to their weights' roots."""
        random, parameters = np.random.default_rng(seed), []
        for inputs, outputs in pairwise((rows.shape[1], *HIDDEN, 2)):
            start = random.normal(0, inputs**-0.5, (inputs, outputs)).astype(np.float32)
            parameters += [start, np.zeros(outputs, np.float32)]
        parameters[-1] -= 2
        network, roots = cls(parameters), np.sqrt(weights)
        draws = np.repeat(
            np.arange(len(rows)), random.multinomial(steps * BATCH, roots / roots.sum())
        )
        roots = roots.astype(np.float32)
        means, squares = ([np.zeros_like(one) for one in parameters] for _ in range(2))
        for step, batch in enumerate(random.permutation(draws).reshape(steps, BATCH), 1):
            rate = LEARNING_RATE * min(step / 50, 1 - step / steps)
            gradients = network._gradients(rows[batch], targets[batch], roots[batch])
            for one, gradient, mean, square in zip(
                parameters, gradients, means, squares, strict=True
            ):
                mean += 0.1 * (gradient - mean)
                square += max(0.01, 1 / step) * (gradient**2 - square)
                one -= rate * (mean / (np.sqrt(square) + 1e-8) + WEIGHT_DECAY * one)
        return network

    def to_arrays(self, prefix: str) -> dict[str, np.ndarray]:
        return {f"{prefix}{at}": one for at, one in enumerate(self.parameters)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], prefix: str) -> "Network":
        return cls([arrays[f"{prefix}{at}"] for at in range(2 * len(HIDDEN) + 2)])


def _answers(sums: np.ndarray) -> np.ndarray:
    errors = np.exp(np.minimum(sums[:, 0], MOST_LOG_ERRORS))
    return np.column_stack([errors, scipy.special.expit(sums[:, 1])])
