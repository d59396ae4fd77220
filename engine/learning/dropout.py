"""Fits a network that sees only some of the measures at each step.

With many measures and few books, this keeps it from leaning on any one of them. scikit-learn's
networks have no dropout.
"""

import numpy as np

from engine.learning.network import Network, chance_of, standardised

HIDDEN_UNITS, BATCH = 96, 128
DROPPED_SHARE = 0.2
PASSES, FEWEST_STEPS = 25, 100
# Of Adam, whose rate rises for a few steps and then falls to nothing.
RATE, WARMING_STEPS, WEIGHT_DECAY = 0.004, 30, 0.05
FIRST_SPREAD = 0.05
# Drawing new masks would take longer than the steps themselves.
MASKS = 4096


def fit_network(
    rows: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    scale: tuple[np.ndarray, np.ndarray],
    seed: int,
) -> Network:
    """It gives the log odds of labels from 0 to 1. `scale` is each measure's mean and spread."""
    chance = np.random.default_rng(seed)
    rows, width = standardised(rows, *scale), rows.shape[1]
    shapes = (width, HIDDEN_UNITS), (HIDDEN_UNITS,), (HIDDEN_UNITS,), (1,)
    parts = [FIRST_SPREAD * chance.standard_normal(shape, np.float32) for shape in shapes]
    means, squares = ([np.zeros_like(part) for part in parts] for _ in range(2))
    masks = (chance.random((MASKS, width)) > DROPPED_SHARE) / np.float32(1 - DROPPED_SHARE)
    steps = max(FEWEST_STEPS, PASSES * len(rows) // BATCH)
    batches = chance.choice(len(rows), (steps, BATCH), p=weights / weights.sum())
    for step, batch in enumerate(batches):
        first = chance.integers(MASKS - BATCH)
        slopes = _gradients(parts, rows[batch] * masks[first : first + BATCH], labels[batch])
        rate = RATE * (1 - step / steps) * min(1, (step + 1) / WARMING_STEPS)
        for part, mean, square, slope in zip(parts, means, squares, slopes, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope * slope - square)
            part -= rate * (mean / (np.sqrt(square) + 1e-6) + WEIGHT_DECAY * part)
    return Network(*scale, *parts)


def _gradients(
    parts: list[np.ndarray], rows: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Of the mean log loss, for each part."""
    hidden_weights, hidden_bias, output_weights, output_bias = parts
    hidden = np.maximum(rows @ hidden_weights + hidden_bias, 0)
    chances = chance_of(hidden @ output_weights + output_bias)
    errors = (chances - labels) / len(rows)
    inner = np.outer(errors, output_weights) * (hidden > 0)
    return rows.T @ inner, inner.sum(axis=0), errors @ hidden, errors.sum()
