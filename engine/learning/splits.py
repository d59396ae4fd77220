"""Finds the leaves of small trees by testing all their splits at once, with no walk down them.

A split that sends a row right rules out the leaves on its left, and the row ends at the first leaf
that remains.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# Each leaf of a tree is one bit.
Bits = np.uint16
MOST_LEAVES = 16


@dataclass(frozen=True)
class Splits:
    # A column for each tree. Where it has fewer splits than others, nothing is ruled out.
    feature: NDArray[np.intp]
    threshold: NDArray[np.float64]
    leaves_on_left: NDArray[Bits]
    # The nodes of all leaves, and where each tree's begin among them.
    leaves: NDArray[np.intp]
    starts: NDArray[np.intp]

    @classmethod
    def of(
        cls, roots: np.ndarray, feature: np.ndarray, threshold: np.ndarray, children: np.ndarray
    ) -> "Splits | None":
        """None unless the trees are small, and list their nodes depth first."""
        left, right = children.T
        is_leaf = left == np.arange(len(left))
        (leaves,), (inner,) = is_leaf.nonzero(), (~is_leaf).nonzero()
        leaves_before = is_leaf.cumsum() - is_leaf
        starts, tree = leaves_before[roots], roots.searchsorted(inner, "right") - 1
        most_leaves = np.diff(starts, append=len(leaves)).max()
        if most_leaves > MOST_LEAVES or (left[inner] != inner + 1).any():
            return None
        row = np.arange(len(inner)) - (roots - starts)[tree]

        def by_tree(values: np.ndarray, dtype: type) -> np.ndarray:
            table: np.ndarray = np.zeros((most_leaves - 1, len(roots)), dtype)
            table[row, tree] = values
            return table

        first, end = leaves_before[[inner, right[inner]]] - starts[tree]
        return cls(
            by_tree(feature[inner], np.intp),
            by_tree(threshold[inner], np.float64),
            by_tree((1 << end) - (1 << first), Bits),
            leaves,
            starts,
        )

    def leaves_reached(self, rows: np.ndarray) -> NDArray[np.intp]:
        """A node for each row and tree."""
        goes_right = rows.take(self.feature, axis=1) > self.threshold
        ruled_out = np.bitwise_or.reduce(goes_right * self.leaves_on_left, axis=1)
        first_remaining = np.bitwise_count(ruled_out & ~(ruled_out + 1))
        return self.leaves.take(self.starts + first_remaining)
