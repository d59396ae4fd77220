"""Fast correlation-based filtering (FCBF, Yu and Liu 2004) of boolean features."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from engine.patterns.matches import Indexes

Floats = NDArray[np.float64]

# FCBF's threshold: a feature less relevant than this is not considered.
MIN_RELEVANCE = 0.001
# Nor are more than this many of the most relevant, which bounds time and memory.
MAX_CANDIDATES = 4000
# Equal uncertainties must compare equal, in whatever order their terms were added.
DECIMALS = 10
# So many are unpacked at a time, at a byte each.
CELLS_AT_ONCE = 8_000_000


class Uncertainty:
    """Symmetric uncertainty between boolean variables, from counts over `total` rows."""

    def __init__(self, total: int) -> None:
        self._total = total
        shares = np.arange(total + 1) / total
        # The entropy term of every possible count, since millions are needed.
        self.term = -shares * np.log(shares, out=np.zeros_like(shares), where=shares > 0)

    def between(self, counts: Indexes, other_count: int, together: Indexes) -> Floats:
        """From how often each is true and how often both are."""
        neither = self._total - counts - other_count + together
        cells = (together, counts - together, other_count - together, neither)
        joint = np.sum([self.term[cell] for cell in cells], axis=0)
        return _ratio(self.entropy(counts) + self.entropy(other_count), joint)

    def entropy(self, counts: Indexes | int) -> Floats:
        return self.term[counts] + self.term[self._total - counts]


class Correlations:
    """Symmetric uncertainties between the columns of a boolean matrix and its rows' labels."""

    def __init__(self, matrix: sparse.csc_array, labels: Indexes) -> None:
        self._matrix = matrix
        self._total = len(labels)
        self._uncertainty = Uncertainty(len(labels))
        self._counts = np.diff(matrix.indptr)
        self._label_counts = np.bincount(labels)
        one_hot = np.eye(len(self._label_counts), dtype=np.int32)[labels]
        self._joint_counts = matrix.T @ one_hot
        self._displaced: defaultdict[int, list[Indexes]] = defaultdict(list)

    def select_plain(self) -> Indexes:
        """FCBF against the label as one variable of many values."""
        term = self._uncertainty.term
        joint = term[self._joint_counts] + term[self._label_counts - self._joint_counts]
        apart = self._uncertainty.entropy(self._counts) + term[self._label_counts].sum()
        return np.sort(self._predominant(_ratio(apart, joint.sum(axis=1))))

    def select_per_label(self) -> Indexes:
        """The union of FCBF for each label against the rest, so rare labels get features too."""
        relevances = map(self.relevance, range(len(self._label_counts)))
        return np.unique(np.concatenate([self._predominant(one) for one in relevances]))

    def made_redundant(self, column: int, selected: Indexes) -> Indexes:
        """The columns that selection dropped in favour of this one, the most relevant first."""
        dropped = np.concatenate([np.empty(0, np.int64), *self._displaced[column]])
        dropped = np.setdiff1d(dropped, selected)
        return dropped[np.argsort(-self.best_relevance(dropped), kind="stable")]

    def top(self, columns: Indexes, count: int) -> Indexes:
        """The paper's top-n: the `count` most relevant of the columns, or all if it is 0."""
        ranked = columns[np.argsort(-self.best_relevance(columns), kind="stable")]
        return np.sort(ranked[: count or None])

    def relevance(self, label: int, columns: Indexes | slice = slice(None)) -> Floats:
        together = self._joint_counts[columns, label]
        return self._uncertainty.between(self._counts[columns], self._label_counts[label], together)

    def best_relevance(self, columns: Indexes) -> Floats:
        labels = range(len(self._label_counts))
        return np.max([self.relevance(label, columns) for label in labels], axis=0)

    def speaks_for(self, columns: Indexes) -> tuple[Indexes, Floats, NDArray[np.bool_]]:
        """The label that each says most about, its relevance, and whether it favours it."""
        labels = range(len(self._label_counts))
        relevance = np.array([self.relevance(label, columns) for label in labels])
        favours = np.array([self.favours(label, columns) for label in labels])
        # Of two labels, a feature says as much about each: name the one that it favours.
        best = np.lexsort((favours, relevance), axis=0)[-1]
        places = np.arange(len(columns))
        return best, relevance[best, places], favours[best, places]

    def favours(self, label: int, columns: Indexes) -> NDArray[np.bool_]:
        """Whether the label is commoner where each column is true than in general."""
        expected = self._counts[columns] * (self._label_counts[label] / self._total)
        return self._joint_counts[columns, label] > expected

    def _predominant(self, relevance: Floats) -> Indexes:
        """Keep the most relevant, drop those closer to it than to the label, and repeat."""
        relevant = np.flatnonzero(relevance >= MIN_RELEVANCE)
        columns = relevant[np.argsort(-relevance[relevant], kind="stable")[:MAX_CANDIDATES]]
        bits = self._packed(columns)
        kept = []
        while len(columns):
            best, columns = columns[0], columns[1:]
            kept.append(best)
            together = np.bitwise_count(bits[1:] & bits[0]).sum(axis=1, dtype=np.int64)
            overlap = self._uncertainty.between(self._counts[columns], self._counts[best], together)
            useful = overlap < relevance[columns]
            self._displaced[int(best)].append(columns[~useful])
            columns, bits = columns[useful], bits[1:][useful]
        return np.array(kept, np.int64)

    def _packed(self, columns: Indexes) -> NDArray[np.uint64]:
        """Each column as a row of bits."""
        bits = np.zeros((len(columns), -(-self._total // 64) * 8), np.uint8)
        step = max(1, CELLS_AT_ONCE // self._total)
        for start in range(0, len(columns), step):
            packed = np.packbits(self._matrix[:, columns[start : start + step]].T.toarray(), axis=1)
            bits[start : start + step, : packed.shape[1]] = packed
        return bits.view(np.uint64)


def _ratio(entropy_sum: Floats, joint_entropy: Floats) -> Floats:
    shared = 2 * (entropy_sum - joint_entropy)
    ratio = np.divide(shared, entropy_sum, out=np.zeros_like(shared), where=entropy_sum > 0)
    return ratio.round(DECIMALS)
