"""Learns how far to believe a model from its answers on documents that it has not seen."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from engine.genre.model import Evidence, Weights
from engine.genre.views import Array

# Keeps the weights finite when a few documents all happen to be judged right.
WEIGHT_PENALTY = 0.5
REQUIRED_ACCURACY = 0.9
# Errors counted before any is seen, so that a short lucky run sets no threshold.
ASSUMED_ERRORS = 2
LOWEST_THRESHOLD = 0.5


def fit_weights(evidence: Sequence[Evidence], truth: Array, views: Sequence[str]) -> Weights:
    return Weights(
        alone={view: _most_likely(evidence, truth, [view])[view] for view in views},
        together=_most_likely(evidence, truth, views),
    )


def _most_likely(
    evidence: Sequence[Evidence], truth: Array, views: Sequence[str]
) -> dict[str, float]:
    """The weights that give the true genres most probability, where all these views can judge."""
    rows = [row for row, one in enumerate(evidence) if one.keys() >= set(views)]
    if not rows:
        return dict.fromkeys(views, 0.0)
    scores = np.array([np.column_stack([evidence[row][view] for view in views]) for row in rows])
    is_true = np.eye(scores.shape[1])[truth[rows]]

    def loss_and_gradient(weights: Array) -> tuple[float, Array]:
        logs = log_softmax(scores @ weights, axis=1)
        loss = -(logs * is_true).sum() + WEIGHT_PENALTY * weights @ weights
        gradient = np.einsum("dg,dgv->v", np.exp(logs) - is_true, scores)
        return loss, gradient + 2 * WEIGHT_PENALTY * weights

    bounds = [(0, None)] * len(views)
    best = minimize(loss_and_gradient, np.zeros(len(views)), jac=True, bounds=bounds)
    return dict(zip(views, best.x.tolist(), strict=True))


def review_threshold(confidences: Array, right: Array) -> float | None:
    """The lowest confidence from which the answers are right often enough, if there is one."""
    levels, places = np.unique(-confidences, return_inverse=True)
    hits = np.bincount(places, right).cumsum()
    answers = np.bincount(places).cumsum()
    reliable = hits / (answers + ASSUMED_ERRORS) >= REQUIRED_ACCURACY
    return max(float(-levels[reliable][-1]), LOWEST_THRESHOLD) if reliable.any() else None
