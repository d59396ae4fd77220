"""Turns measures into the yes-or-no terms that a rule is made of, ranked by chi-square."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Flags = NDArray[np.bool_]

# Rows counted at once, which keeps the memory for joining conditions flat.
BLOCK_ROWS = 2048


class Condition(NamedTuple):
    measure: int
    is_over: bool
    threshold: float

    def holds(self, values: np.ndarray) -> Flags:
        return (values[:, self.measure] > self.threshold) == self.is_over


# It holds where all its conditions do. There are one or two.
Term = tuple[Condition, ...]


def presence(terms: Sequence[Term], values: np.ndarray) -> Flags:
    """A row for each term, saying which rows of `values` have it."""
    present = np.ones((len(terms), len(values)), bool)
    for row, term in zip(present, terms, strict=True):
        for condition in term:
            row &= condition.holds(values)
    return present


def conditions_of(values: np.ndarray, cuts: int) -> list[Condition]:
    """Both sides of up to `cuts` thresholds on each measure, halfway between values that occur."""
    conditions = []
    for measure, column in enumerate(values.T):
        distinct = np.unique(column)
        quantiles = np.quantile(column, np.arange(1, cuts + 1) / (cuts + 1), method="lower")
        below = np.searchsorted(distinct, quantiles).clip(max=len(distinct) - 2)
        for index in np.unique(below[below >= 0]):
            threshold = float(distinct[index] / 2 + distinct[index + 1] / 2)
            conditions += [Condition(measure, is_over, threshold) for is_over in (False, True)]
    return conditions


def best_terms(
    conditions: Sequence[Condition], values: np.ndarray, wanted: Flags, count: int
) -> list[Term]:
    """The terms that go most strongly with the wanted rows, best first.

    Each measure, and each two, give only their best term, or near copies would fill the list.
    """
    if not conditions:
        return []
    present = presence([(condition,) for condition in conditions], values)
    hits, misses = _joint_counts(present[:, wanted]), _joint_counts(present[:, ~wanted])
    strength = chi_square(hits, misses, int(wanted.sum()), int((~wanted).sum()))
    # A condition joined to itself is the single term, which a pair has to beat.
    alone = strength.diagonal().copy()
    strength *= strength > np.maximum.outer(alone, alone)
    np.fill_diagonal(strength, alone)

    starts = np.flatnonzero(np.diff([one.measure for one in conditions], prepend=-1))
    spans = list(map(slice, starts, [*starts[1:], len(conditions)]))
    best = np.triu(np.maximum.reduceat(np.maximum.reduceat(strength, starts, 1), starts, 0))
    terms = []
    for flat in np.argsort(-best, axis=None, kind="stable")[: min(count, np.count_nonzero(best))]:
        rows, columns = (spans[measure] for measure in divmod(flat, len(spans)))
        block = strength[rows, columns]
        row, column = divmod(int(block.argmax()), block.shape[1])
        chosen = {conditions[rows.start + row], conditions[columns.start + column]}
        terms.append(tuple(sorted(chosen)))
    return terms


def chi_square(hits: np.ndarray, misses: np.ndarray, wanted: int, others: int) -> np.ndarray:
    """Of terms found in `hits` wanted rows and `misses` others; 0 if they favour the others."""
    total, found = wanted + others, hits + misses
    excess = (hits * others - misses * wanted).clip(0)
    return total * excess**2 / (found * (total - found) * wanted * others).clip(1)


def _joint_counts(present: Flags) -> np.ndarray:
    counts = np.zeros((len(present), len(present)), np.float32)
    for start in range(0, present.shape[1], BLOCK_ROWS):
        block = present[:, start : start + BLOCK_ROWS].astype(np.float32)
        counts += block @ block.T
    return counts
