"""A small model that corrects a base model's answers, and has room for labels that it lacks.

It is a logistic regression whose log-odds are added to the base's. The penalty pulls it towards
adding nothing, so a few labels move little, and many can overrule the base. It has no bias term:
labels that all name one new kind must not raise that kind everywhere.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# Added to every probability, so that no label is too unlikely for examples to raise it.
LEAST_SCORE = 0.003
# How far, in log-odds, the weights may be expected to go: on the base's probabilities, on the
# pattern of their logarithms, and on the representation. A new label has everything to learn.
KNOWN_SPREADS = (4.0, 0.0, 1.5)
NEW_SPREADS = (0.0, 4.0, 6.0)
# A lasso penalty on the first of these, so that one slip does not move a whole label while a
# repeated one does.
SLIP_PENALTY = 0.6


@dataclass(frozen=True)
class Inputs:
    """What the base makes of some things, with a row for each."""

    # The base's probabilities of the labels to be told apart, with 0 for those that it lacks.
    start: Array
    # Its probabilities of its own labels.
    scores: Array
    # Centred on the base's training data.
    representation: Array

    def __getitem__(self, rows: Any) -> "Inputs":
        return Inputs(self.start[rows], self.scores[rows], self.representation[rows])

    @property
    def prior(self) -> Array:
        return np.log(self.start + LEAST_SCORE)

    @property
    def pattern(self) -> Array:
        logs = np.log(self.scores + LEAST_SCORE)
        return _unit(logs - logs.mean(1, keepdims=True))

    @property
    def direction(self) -> Array:
        return _unit(self.representation)


@dataclass(frozen=True)
class Correction:
    score_weights: Array
    pattern_weights: Array
    direction_weights: Array

    def from_answer(self, inputs: Inputs) -> Array:
        return inputs.scores @ self.score_weights + inputs.pattern @ self.pattern_weights

    def from_representation(self, inputs: Inputs) -> Array:
        return inputs.direction @ self.direction_weights

    def added(self, inputs: Inputs) -> Array:
        return self.from_answer(inputs) + self.from_representation(inputs)

    def log_odds(self, inputs: Inputs) -> Array:
        return inputs.prior + self.added(inputs)


def softmax(log_odds: Array) -> Array:
    odds = np.exp(log_odds - log_odds.max(-1, keepdims=True))
    return odds / odds.sum(-1, keepdims=True)


def fit_correction(inputs: Inputs, truth: Array) -> Correction:
    """`truth` holds each row's label, as a column of `inputs.start`."""
    blocks = inputs.scores, inputs.pattern, inputs.direction
    widths = [block.shape[1] for block in blocks]
    by_block = np.where(inputs.start.any(axis=0, keepdims=True).T, KNOWN_SPREADS, NEW_SPREADS)
    spreads = by_block.T.repeat(widths, axis=0)
    lasso = np.repeat([SLIP_PENALTY, 0, 0], widths)[:, None] * spreads
    weights = _regress(np.hstack(blocks), inputs.prior, truth, spreads, lasso.ravel())
    return Correction(*np.split(weights, np.cumsum(widths)[:-1]))


def fit_sharpness(log_odds: Array, truth: Array) -> float:
    """The factor that calibrates held-out log-odds. A few answers keep it near one."""
    powers = np.linspace(-1, 1, 41)
    rows = np.arange(len(truth))
    fits = [np.log(softmax(np.exp(p) * log_odds)[rows, truth] + 1e-12).sum() for p in powers]
    return float(np.exp(powers[np.argmax(fits - (powers / 0.15) ** 2 / 2)]))


def _regress(table: Array, offsets: Array, truth: Array, spreads: Array, lasso: Array) -> Array:
    """The weights are sought in units of their spreads."""
    # Imported late, so that predicting needs only NumPy.
    from scipy.optimize import minimize

    is_true = np.eye(offsets.shape[1], dtype=bool)[truth]

    def loss_and_gradient(flat: Array) -> tuple[float, Array]:
        answers = softmax(offsets + table @ (spreads * flat.reshape(spreads.shape)))
        sizes = np.sqrt(flat**2 + 1e-3)  # A smooth absolute value.
        loss = flat @ flat / 2 + lasso @ sizes - np.log(answers[is_true] + 1e-300).sum()
        return loss, flat + lasso * flat / sizes + (
            spreads * (table.T @ (answers - is_true))
        ).ravel()

    start = np.zeros(spreads.size)
    best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-6})
    return spreads * best.x.reshape(spreads.shape)


def _unit(rows: Array) -> Array:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
