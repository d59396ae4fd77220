"""A small model that corrects a base model's answers, and leaves them be far from its labels.

It is a kernel logistic regression whose log-odds are added to the base's. The penalty pulls it
towards adding nothing, so a few labels move only what resembles them, and many can overrule.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# How far, in log-odds, labels may be expected to move all that the base answers alike, and to
# move what resembles them.
ANSWER_SPREAD = 2.0
LIKENESS_SPREAD = 3.0
# How quickly likeness fades as two representations point apart.
FADING = 3.0
# Bounds the file's size, and keeps training linear in the number of labels.
MAX_LANDMARKS = 1000


@dataclass(frozen=True)
class Inputs:
    """What the base makes of some things, with a row for each."""

    # Log-odds of the labels before any correction.
    prior: Array
    # The base's probabilities of its own labels.
    scores: Array
    representation: Array

    def __getitem__(self, rows: Any) -> "Inputs":
        return Inputs(self.prior[rows], self.scores[rows], self.representation[rows])


@dataclass(frozen=True)
class Correction:
    # What each answer of the base adds to each label.
    answer_weights: Array
    # The directions of labelled things, and what likeness to each adds to each label.
    landmarks: Array
    likeness_weights: Array

    def by_answer(self, inputs: Inputs) -> Array:
        return inputs.scores @ self.answer_weights

    def by_likeness(self, inputs: Inputs) -> Array:
        return _likeness(_directions(inputs.representation), self.landmarks) @ self.likeness_weights

    def log_odds(self, inputs: Inputs) -> Array:
        return inputs.prior + self.by_answer(inputs) + self.by_likeness(inputs)


def softmax(log_odds: Array) -> Array:
    odds = np.exp(log_odds - log_odds.max(-1, keepdims=True))
    return odds / odds.sum(-1, keepdims=True)


def fit_correction(inputs: Inputs, truth: Array, seed: int = 0) -> Correction:
    """`truth` holds each row's label, as a column of `inputs.prior`."""
    directions = _directions(inputs.representation)
    landmarks = np.random.default_rng(seed).permutation(directions)[:MAX_LANDMARKS]
    # Nyström's method: in this basis, the kernel's penalty is a plain sum of squares.
    variances, axes = np.linalg.eigh(_likeness(landmarks, landmarks).astype(float))
    kept = variances > 1e-4
    basis = LIKENESS_SPREAD * axes[:, kept] / np.sqrt(variances[kept])
    table = np.hstack([ANSWER_SPREAD * inputs.scores, _likeness(directions, landmarks) @ basis])
    by_answer, by_likeness = np.split(
        _regress(table, inputs.prior, truth), [inputs.scores.shape[1]]
    )
    return Correction(ANSWER_SPREAD * by_answer, landmarks, basis @ by_likeness)


def fit_sharpness(log_odds: Array, truth: Array) -> float:
    """The factor that calibrates held-out log-odds. A few answers keep it near one."""
    powers = np.linspace(-1, 1, 41)
    rows = np.arange(len(truth))
    fits = [np.log(softmax(np.exp(p) * log_odds)[rows, truth] + 1e-12).sum() for p in powers]
    return float(np.exp(powers[np.argmax(fits - (powers / 0.2) ** 2 / 2)]))


def _regress(table: Array, offsets: Array, truth: Array) -> Array:
    # Imported late, so that predicting needs only NumPy.
    from scipy.optimize import minimize

    is_true = np.eye(offsets.shape[1], dtype=bool)[truth]
    shape = table.shape[1], offsets.shape[1]

    def loss_and_gradient(flat: Array) -> tuple[float, Array]:
        answers = softmax(offsets + table @ flat.reshape(shape))
        loss = flat @ flat / 2 - np.log(answers[is_true] + 1e-300).sum()
        return loss, flat + (table.T @ (answers - is_true)).ravel()

    start = np.zeros(shape).ravel()
    best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-6})
    return best.x.reshape(shape)


def _directions(representation: Array) -> Array:
    lengths = np.linalg.norm(representation, axis=1, keepdims=True)
    return (representation / np.maximum(lengths, 1e-9)).astype(np.float32)


def _likeness(directions: Array, landmarks: Array) -> Array:
    return np.exp(FADING * (directions @ landmarks.T - 1))
