"""scikit-learn's trees as plain arrays, which load in any version and answer without it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.learning.splits import Splits

# A page has fewer. For a training set, testing every split would take too much memory.
FEW_ROWS = 64


@dataclass(frozen=True)
class Trees:
    """The nodes of all trees, end to end. An answer is the sum of the leaves that a row reaches."""

    roots: NDArray[np.int32]
    feature: NDArray[np.int16]
    threshold: NDArray[np.float64]
    # Each node's left and right child. A leaf is its own child.
    children: NDArray[np.int32]
    value: NDArray[np.float32]

    def predict(self, rows: np.ndarray) -> NDArray[np.float64]:
        """Log odds from boosted trees, and a probability from a forest. Rows hold no NaN."""
        splits = self._splits if len(rows) <= FEW_ROWS else None
        leaves = splits.leaves_reached(rows) if splits else self._walked(rows)
        return self.value.take(leaves).sum(axis=1, dtype=np.float64)

    @cached_property
    def _splits(self) -> Splits | None:
        return Splits.of(self.roots, self.feature, self.threshold, self.children)

    def _walked(self, rows: np.ndarray) -> NDArray[np.intp]:
        values, children = rows.ravel(), self.children.ravel()
        row_starts = np.arange(len(rows))[:, None] * rows.shape[1]
        nodes = np.tile(self.roots.astype(np.intp), (len(rows), 1))
        while True:
            tested = values.take(row_starts + self.feature.take(nodes))
            following = children.take(2 * nodes + (tested > self.threshold.take(nodes)))
            if np.array_equal(following, nodes):
                return nodes
            # NumPy would convert other indexes each time that it uses them.
            nodes = following.astype(np.intp)

    @classmethod
    def from_boosting(cls, model: Any) -> "Trees":
        """From a HistGradientBoostingClassifier fitted to two classes."""
        tables = [predictor.nodes for (predictor,) in model._predictors]
        share_of_baseline = model._baseline_prediction.item() / len(tables)
        return cls.joined(
            [
                cls._one(
                    nodes["feature_idx"],
                    nodes["num_threshold"],
                    np.c_[nodes["left"], nodes["right"]],
                    nodes["value"] + share_of_baseline,
                )
                for nodes in tables
            ]
        )

    @classmethod
    def from_forest(cls, model: Any) -> "Trees":
        """From a RandomForestClassifier or an ExtraTreesClassifier fitted to true and false."""
        trees = [estimator.tree_ for estimator in model.estimators_]
        return cls.averaged(
            [
                cls._one(
                    tree.feature,
                    tree.threshold,
                    np.c_[tree.children_left, tree.children_right],
                    tree.value[:, 0] @ model.classes_,
                )
                for tree in trees
            ]
        )

    @classmethod
    def joined(cls, parts: Sequence["Trees"]) -> "Trees":
        """Trees that answer with the sum of the parts' answers."""
        offsets = np.cumsum([0] + [len(part.value) for part in parts[:-1]], dtype=np.int32)
        placed = list(zip(parts, offsets, strict=True))
        return cls(
            np.concatenate([part.roots + offset for part, offset in placed]),
            np.concatenate([part.feature for part in parts]),
            np.concatenate([part.threshold for part in parts]),
            np.concatenate([part.children + offset for part, offset in placed]),
            np.concatenate([part.value for part in parts]),
        )

    @classmethod
    def averaged(cls, parts: Sequence["Trees"]) -> "Trees":
        total = cls.joined(parts)
        return replace(total, value=total.value / np.float32(len(parts)))

    @classmethod
    def _one(
        cls, feature: np.ndarray, threshold: np.ndarray, children: np.ndarray, value: np.ndarray
    ) -> "Trees":
        is_leaf = children[:, 0] <= 0
        themselves = np.arange(len(value))[:, None]
        return cls(
            np.zeros(1, np.int32),
            np.where(is_leaf, 0, feature).astype(np.int16),
            np.where(is_leaf, 0, threshold).astype(np.float64),
            np.where(is_leaf[:, None], themselves, children).astype(np.int32),
            np.where(is_leaf, value, 0).astype(np.float32),
        )

    def to_arrays(self, prefix: str = "") -> dict[str, np.ndarray]:
        return {prefix + field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], prefix: str = "") -> "Trees":
        return cls(*(arrays[prefix + field.name] for field in fields(cls)))
