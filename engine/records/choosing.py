"""Chooses one of a document's candidates, or none, by their signs: a conditional logit."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Candidates:
    """One document's candidates for one field: their measures, and which are right."""

    measures: np.ndarray
    right: NDArray[np.bool_]


def as_rows(signs: Iterable[Mapping[str, float]], names: Mapping[str, float]) -> np.ndarray:
    rows = [[found[name] for name in names] for found in signs]
    return np.array(rows, np.float32).reshape(len(rows), len(names))


def chances(rows: np.ndarray, weights: np.ndarray) -> NDArray[np.float64]:
    """Of each row. What they lack of 1 is the chance that none is right."""
    scores = rows @ weights.astype(float)
    top = scores.max(initial=0)
    odds = np.exp(scores - top)
    return odds / (odds.sum() + np.exp(-top))


def fit_weights(
    documents: Sequence[Candidates], prior: np.ndarray, pull: np.ndarray | float
) -> np.ndarray:
    """The likeliest weights, each pulled towards its prior, where it stays if no example has it."""
    from scipy.optimize import minimize

    documents = [one for one in documents if len(one.right)]
    if not documents:
        return prior.astype(np.float32)
    # Each document gets a row of zeros, for "none".
    blank = np.zeros((1, len(prior)))
    rows = np.concatenate([part for one in documents for part in (blank, one.measures)])
    right = np.concatenate([np.r_[not one.right.any(), one.right] for one in documents])
    sizes = [len(one.right) + 1 for one in documents]
    starts, owner = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(sizes)), sizes)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = rows @ weights
        odds = np.exp(scores - np.maximum.reduceat(scores, starts)[owner]) + 1e-12
        total, of_right = np.add.reduceat(odds, starts), np.add.reduceat(odds * right, starts)
        slopes = odds / total[owner] - odds * right / of_right[owner]
        away = weights - prior
        value = np.log(total / of_right).sum() + (pull * away**2).sum() / 2
        return value, slopes @ rows + pull * away

    found = minimize(loss, prior, jac=True, method="L-BFGS-B", options={"maxiter": 150})
    return found.x.astype(np.float32)
