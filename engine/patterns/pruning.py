"""The paper's future work: stop extending patterns that can never say much about a label."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from engine.patterns.features import neighbour_rows, offsets
from engine.patterns.matches import NONE, incidence
from engine.patterns.selection import Floats, Uncertainty
from engine.text.fragments import Fragment


class RelevanceBound:
    """The most relevant that a pattern, or any longer one, can be: to any label, at any offset.

    A longer pattern matches a subset of the fragments. Symmetric uncertainty is quasi-convex in
    the counts of matches with and without the label, so the best subset is a corner: all of the
    first kind, all of the second, or both.
    """

    def __init__(self, fragments: Sequence[Fragment], neighbours: int) -> None:
        rows = np.flatnonzero([bool(one.label) for one in fragments])
        labels = np.array([one.label for one in fragments])[rows]
        targets = np.unique(labels, return_inverse=True)[1]
        self._label_counts = np.bincount(targets)
        self._uncertainty = Uncertainty(len(rows))
        # For each offset, labels by fragments: the label that each fragment is evidence for.
        self._evidence = []
        for offset in offsets(neighbours):
            seen = neighbour_rows(fragments, offset)[rows]
            shape = (len(self._label_counts), len(fragments))
            cells = incidence(targets[seen != NONE], seen[seen != NONE], shape)
            self._evidence.append(cells.astype(np.int32))

    def of(self, matched: sparse.csc_array) -> Floats:
        best = np.zeros(matched.shape[1])
        for evidence in self._evidence:
            by_label = (evidence @ matched).toarray()
            counts = by_label.sum(axis=0)
            for hits, size in zip(by_label, self._label_counts, strict=True):
                for count, together in ((hits, hits), (counts - hits, 0 * hits), (counts, hits)):
                    best = np.maximum(best, self._uncertainty.between(count, size, together))
        return best
