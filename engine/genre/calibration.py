"""Learns how to blend the views, from their answers on documents that they have not seen."""

from collections.abc import Sequence

import numpy as np
import scipy

from engine.genre.blend import CUES, Blend, Evidence, group_means, support
from engine.genre.lexicon import Array
from engine.learning.calibration import review_threshold

# Keeps the weights finite when a few documents all happen to be judged right.
WEIGHT_PENALTY = 0.5
# The promise. A threshold alone would miss it half the time, but HELD_BACK raises it.
REQUIRED_ACCURACY = 0.92
# With so many documents that just these views can judge, the others are not learned from.
ENOUGH_ALIKE = 60
# A document of a genre that we lack can have the look of one of ours, but seldom its cues. So
# this share of the confident answers, those with the weakest cues, goes to review all the same.
HELD_BACK = 0.15


def fit_blend(
    evidence: Sequence[Evidence], truth: Array, views: Sequence[str], genres: Sequence[str]
) -> Blend:
    """The blend that gives the true genres most probability, where all these views can judge."""
    rows = [row for row, one in enumerate(evidence) if one.keys() == set(views)]
    if len(rows) < ENOUGH_ALIKE:
        rows = [row for row, one in enumerate(evidence) if one.keys() >= set(views)]
    if not rows:
        return Blend(dict.fromkeys(views, 0.0), 0.0, None)
    scores = np.array([np.column_stack([evidence[row][view] for view in views]) for row in rows])
    pooling = group_means(tuple(genres))
    *weights, group_weight = _most_likely(scores, truth[rows], pooling).tolist()
    by_view = dict(zip(views, weights, strict=True))
    blend = Blend(by_view, group_weight, None)
    answers = np.array([blend.probabilities(evidence[row], genres) for row in rows])
    right = answers.argmax(1) == truth[rows]
    threshold = review_threshold(answers.max(1), right, REQUIRED_ACCURACY)
    if threshold is None or CUES not in views or answers.max() < threshold:
        return Blend(by_view, group_weight, threshold)
    pairs = zip(answers, rows, strict=True)
    supports = [support(one, evidence[row]) for one, row in pairs if one.max() >= threshold]
    return Blend(by_view, group_weight, threshold, float(np.quantile(supports, HELD_BACK)))


def _most_likely(scores: Array, truth: Array, pooling: Array) -> Array:
    """A weight for each view, and last that of the groups. Scores are document by genre by view."""
    is_true = np.eye(scores.shape[1])[truth]

    def loss_and_gradient(weights: Array) -> tuple[float, Array]:
        summed = scores @ weights[:-1]
        pooled = summed @ pooling
        logs = scipy.special.log_softmax(summed + weights[-1] * pooled, axis=1)
        errors = np.exp(logs) - is_true
        by_view = np.einsum("dg,dgv->v", errors + weights[-1] * errors @ pooling, scores)
        gradient = np.append(by_view, (errors * pooled).sum())
        loss = -(logs * is_true).sum() + WEIGHT_PENALTY * weights @ weights
        return loss, gradient + 2 * WEIGHT_PENALTY * weights

    start = np.zeros(scores.shape[2] + 1)
    bounds = [(0, None)] * len(start)
    return scipy.optimize.minimize(loss_and_gradient, start, jac=True, bounds=bounds).x
