"""Fast correlation-based filtering (FCBF, Yu and Liu 2004) of boolean features."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from engine.fields.matches import Indexes

Floats = NDArray[np.float64]

# FCBF's threshold: a feature less relevant than this is not considered.
MIN_RELEVANCE = 0.001
# Nor are more than this many of the most relevant, which bounds time and memory.
MAX_CANDIDATES = 4000
# Equal uncertainties must compare equal, in whatever order their terms were added.
DECIMALS = 10


class Correlations:
    """Symmetric uncertainties between the columns of a boolean matrix and its rows' labels."""

    def __init__(self, matrix: sparse.csc_array, labels: Indexes) -> None:
        self._matrix = matrix
        self._total = total = len(labels)
        shares = np.arange(total + 1) / total
        # The entropy term of every possible count, since millions are needed.
        self._term = -shares * np.log(shares, out=np.zeros_like(shares), where=shares > 0)
        self._counts = np.diff(matrix.indptr)
        self._label_counts = np.bincount(labels)
        one_hot = np.eye(len(self._label_counts), dtype=np.int32)[labels]
        self._joint_counts = matrix.T @ one_hot

    def select_plain(self) -> Indexes:
        """FCBF against the label as one variable of many values."""
        joint = self._term[self._joint_counts] + self._term[self._label_counts - self._joint_counts]
        apart = self._entropy(self._counts) + self._term[self._label_counts].sum()
        return np.sort(self._predominant(_uncertainty(apart, joint.sum(axis=1))))

    def select_per_label(self) -> Indexes:
        """The union of FCBF for each label against the rest, so rare labels get features too."""
        labels = range(len(self._label_counts))
        return np.unique(np.concatenate([self._predominant(self.relevance(one)) for one in labels]))

    def relevance(self, label: int, columns: Indexes | slice = slice(None)) -> Floats:
        together = self._joint_counts[columns, label]
        return self._between(self._counts[columns], self._label_counts[label], together)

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
            redundancy = self._between(self._counts[columns], self._counts[best], together)
            useful = redundancy < relevance[columns]
            columns, bits = columns[useful], bits[1:][useful]
        return np.array(kept, np.int64)

    def _packed(self, columns: Indexes) -> NDArray[np.uint64]:
        """Each column as a row of bits."""
        cells = self._matrix[:, columns].tocoo()
        bits = np.zeros((len(columns), -(-self._total // 64)), np.uint64)
        places = cells.col.astype(np.int64) * bits.shape[1] + (cells.row >> 6)
        np.add.at(bits.reshape(-1), places, np.uint64(1) << (cells.row & 63).astype(np.uint64))
        return bits

    def _between(self, counts: Indexes, other_count: int, together: Indexes) -> Floats:
        """Between boolean variables, from how often each is true and how often both are."""
        neither = self._total - counts - other_count + together
        cells = (together, counts - together, other_count - together, neither)
        joint = np.sum([self._term[cell] for cell in cells], axis=0)
        return _uncertainty(self._entropy(counts) + self._entropy(other_count), joint)

    def _entropy(self, counts: Indexes | int) -> Floats:
        return self._term[counts] + self._term[self._total - counts]


def _uncertainty(entropy_sum: Floats, joint_entropy: Floats) -> Floats:
    shared = 2 * (entropy_sum - joint_entropy)
    ratio = np.divide(shared, entropy_sum, out=np.zeros_like(shared), where=entropy_sum > 0)
    return ratio.round(DECIMALS)
