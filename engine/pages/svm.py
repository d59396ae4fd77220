"""A support vector machine with a calibrated answer, held as plain arrays."""

from dataclasses import dataclass

import numpy as np

# One wild measurement must not carry a page away from everything seen in training.
MOST_DEVIATIONS = 3


def standardise(features: np.ndarray, mean: np.ndarray, deviation: np.ndarray) -> np.ndarray:
    return ((features - mean) / deviation).clip(-MOST_DEVIATIONS, MOST_DEVIATIONS)


@dataclass(frozen=True)
class Svm:
    """It has a Gaussian kernel. `engine.pages.training` fits it."""

    mean: np.ndarray
    deviation: np.ndarray
    support_vectors: np.ndarray
    gamma: np.ndarray
    # Platt's sigmoid is folded into these two, so that the weighted sum is in log odds.
    weights: np.ndarray
    bias: np.ndarray

    def probability(self, features: np.ndarray) -> float:
        offsets = self.support_vectors - standardise(features, self.mean, self.deviation)
        log_odds = np.exp(-self.gamma * np.square(offsets).sum(axis=1)) @ self.weights + self.bias
        return float(1 + np.tanh(log_odds / 2)) / 2
