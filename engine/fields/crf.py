"""Trains a linear-chain conditional random field, by AdaGrad over batches of documents.

The loss is softmax-margin (Gimpel and Smith 2010): the right label must win by a margin, and a
rare label by a wider one, which serves macro-F1. Unlabelled fragments may take any label.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from engine.fields.chain import Chains, Weights
from engine.patterns.matches import NONE, Indexes

PASSES = 12
# Little data is still cut into this many batches, or else passed over more often.
MIN_BATCHES = 12
BATCH_ROWS = 1500
# Longer documents are cut, since a chain's steps cannot be computed at once.
CHAIN_ROWS = 200
RATE, TRANSITION_RATE = 0.15, 0.5
# Keeps AdaGrad from giving a feature that it has seen once as long a step as a common one.
DAMPING, TRANSITION_DAMPING = 3.0, 1.0
MARGIN, RARITY_MARGIN = 1.5, 1.8
DROPOUT = 0.4
# The share of steps that see no boxes, so that the model also serves documents without them.
BOXLESS = 0.15
# Margins stretch the scores. This brings confidence back to how often an answer is right.
TEMPERATURE = 1.75


@dataclass(frozen=True)
class Crf:
    # Columns by labels.
    weights: Weights
    intercepts: Weights
    # Labels by the labels that follow them.
    transitions: Weights


@dataclass(frozen=True)
class _Batch:
    chains: Chains
    targets: Indexes
    # Only the columns that its rows use, so that a step costs nothing for the others.
    columns: Indexes
    matrix: sparse.csr_array


class _Parameters:
    """An array that AdaGrad moves, and the sum of the states that are to be averaged."""

    def __init__(self, shape: tuple[int, ...], rate: float, damping: float) -> None:
        self.now, self.total = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
        self._squares = np.full(shape, damping, np.float32)
        self._rate = rate

    def descend(self, gradient: NDArray[np.floating], rows: Indexes | None = None) -> None:
        rows = np.arange(len(gradient)) if rows is None else rows
        # `take` gathers rows several times as fast as indexing does.
        self._squares[rows] = squares = self._squares.take(rows, axis=0) + gradient**2
        self.now[rows] = self.now.take(rows, axis=0) - self._rate * gradient / np.sqrt(squares)


def fit_crf(
    matrix: sparse.csr_array, targets: Indexes, documents: Indexes, need_boxes: NDArray[np.bool_]
) -> Crf:
    """`targets` is NONE where a row has no label. `need_boxes` marks columns."""
    chance = np.random.default_rng(0)
    counts = np.bincount(targets[targets != NONE])
    margins = MARGIN + RARITY_MARGIN * np.log(counts.max() / counts)
    batches = _batches(matrix, targets, documents, chance)
    weights = _Parameters((matrix.shape[1], len(counts)), RATE, DAMPING)
    intercepts = _Parameters((len(counts),), RATE, DAMPING)
    transitions = _Parameters((len(counts),) * 2, TRANSITION_RATE, TRANSITION_DAMPING)
    learned = (weights, intercepts, transitions)
    passes = max(PASSES, PASSES * MIN_BATCHES // len(batches))
    averaged = range(passes // 2, passes)
    for number in range(passes):
        for place in chance.permutation(len(batches)):
            batch = batches[place]
            seen = _with_dropout(batch, need_boxes, chance)
            evidence = seen @ weights.now.take(batch.columns, axis=0) + intercepts.now
            errors, pair_errors = _errors(batch, evidence, transitions.now, margins)
            weights.descend(seen.T @ errors, batch.columns)
            intercepts.descend(errors.sum(axis=0))
            transitions.descend(pair_errors)
        if number in averaged:
            for one in learned:
                one.total += one.now
    return Crf(*(one.total / np.float32(len(averaged)) for one in learned))


def _batches(
    matrix: sparse.csr_array, targets: Indexes, documents: Indexes, chance: np.random.Generator
) -> list[_Batch]:
    whole = np.split(np.argsort(documents, kind="stable"), np.bincount(documents).cumsum()[:-1])
    cut = (rows[at : at + CHAIN_ROWS] for rows in whole for at in range(0, len(rows), CHAIN_ROWS))
    chains = [rows for rows in cut if (targets[rows] != NONE).any()]
    count = min(len(chains), max(MIN_BATCHES, sum(map(len, chains)) // BATCH_ROWS))
    batches = []
    for chosen in np.array_split(chance.permutation(len(chains)), count):
        rows = np.concatenate([chains[one] for one in chosen])
        lengths = np.array([len(chains[one]) for one in chosen])
        part = matrix[rows]
        columns = np.flatnonzero(np.bincount(part.indices))
        batches.append(_Batch(Chains(lengths), targets[rows], columns, part[:, columns]))
    return batches


def _with_dropout(
    batch: _Batch, need_boxes: NDArray[np.bool_], chance: np.random.Generator
) -> sparse.csr_array:
    matrix = batch.matrix
    kept = chance.random(matrix.nnz, np.float32) >= DROPOUT
    if chance.random() < BOXLESS:
        kept &= ~need_boxes[batch.columns][matrix.indices]
    values = matrix.data * kept / (1 - DROPOUT)
    return sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def _errors(
    batch: _Batch, evidence: Weights, transitions: Weights, margins: NDArray[np.float64]
) -> tuple[Weights, NDArray[np.float64]]:
    """The gradient: what the model expects, less what it expects once it is told the labels."""
    is_right = batch.targets[:, None] == np.arange(len(margins))
    is_allowed = is_right | (batch.targets == NONE)[:, None]
    free = batch.chains.beliefs(evidence - margins * is_right, transitions)
    told = batch.chains.beliefs(np.where(is_allowed, evidence, -np.inf), transitions)
    return (free.marginals - told.marginals).astype(np.float32), free.pairs - told.pairs
