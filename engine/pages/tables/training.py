"""Trains the table detector."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression

from engine.errors import InputError
from engine.learning.folds import grouped_folds
from engine.learning.trees import Trees
from engine.pages.findings import Example
from engine.pages.tables.detector import Detector
from engine.pages.tables.features import Regions
from engine.pages.tables.proposals import areas, overlaps, shared_areas

INNER_FOLDS = 4
# Shares of a region that lie in a table. Those in between are neither one thing nor the other.
TABULAR, NOT_TABULAR = 0.7, 0.2
GOOD_OUTLINE = 0.7


@dataclass(frozen=True)
class _Rows:
    """The regions of many pages, with how each lies on the true tables."""

    measures: np.ndarray
    share_in_table: np.ndarray
    overlap: np.ndarray
    weight: np.ndarray


def train(examples: Sequence[Example[Regions]], seed: int) -> Detector:
    examples = [example for example in examples if example.features]
    is_positive = np.array([example.is_positive for example in examples])
    if len({example.book for example in examples if example.boxes}) < 2 or is_positive.all():
        raise InputError(
            "Training needs outlined tables from two books or more, and pages without. Label more."
        )
    scores = _held_out_scores(examples, seed)
    calibration = LogisticRegression(C=100).fit(scores[:, None], is_positive)
    rows = _rows(examples)
    return Detector(
        _fit_tabular(rows, seed, tree_count=150),
        _fit_outline(rows, seed),
        np.r_[calibration.coef_[0], calibration.intercept_],
        _best_threshold(calibration.predict_proba(scores[:, None])[:, 1], is_positive),
    )


def _held_out_scores(examples: Sequence[Example[Regions]], seed: int) -> np.ndarray:
    """Each page's best score, from trees that have not seen its book."""
    scores = np.zeros(len(examples))
    labels, books = [e.is_positive for e in examples], [e.book for e in examples]
    for fold in grouped_folds(labels, books, seed=seed, count=INNER_FOLDS):
        trees = _fit_tabular(_rows([examples[i] for i in fold.train]), seed, tree_count=60)
        scores[fold.test] = [trees.predict(examples[i].features.measures).max() for i in fold.test]
    return scores


def _best_threshold(confidences: np.ndarray, is_positive: np.ndarray) -> float:
    """The middle of the thresholds that give nearly the best F1: steadier than the best itself."""
    thresholds = np.linspace(0.1, 0.9, 33)
    flagged = confidences >= thresholds[:, None]
    f1 = 2 * (flagged & is_positive).sum(axis=1) / (flagged.sum(axis=1) + is_positive.sum())
    return float(thresholds[f1 >= f1.max() - 0.01].mean())


def _rows(examples: Sequence[Example[Regions]]) -> _Rows:
    parts = []
    for example in examples:
        if example.is_positive and not example.boxes:
            continue
        boxes, tables = example.features.boxes, np.array(example.boxes).reshape(-1, 4)
        parts.append(
            (
                example.features.measures,
                shared_areas(boxes, tables).sum(axis=1) / areas(boxes),
                overlaps(boxes, tables).max(axis=1, initial=0),
                np.full(len(boxes), len(boxes) ** -0.5),
            )
        )
    return _Rows(*map(np.concatenate, zip(*parts, strict=True)))


def _fit_tabular(rows: _Rows, seed: int, tree_count: int) -> Trees:
    is_table = (rows.share_in_table > TABULAR) & (rows.overlap > 0.25) | (rows.overlap > 0.5)
    clear = is_table | (rows.share_in_table < NOT_TABULAR)
    return _fit(rows, clear, is_table, seed, tree_count)


def _fit_outline(rows: _Rows, seed: int) -> Trees:
    return _fit(rows, rows.overlap > 0, rows.overlap > GOOD_OUTLINE, seed, tree_count=60)


def _fit(rows: _Rows, chosen: np.ndarray, labels: np.ndarray, seed: int, tree_count: int) -> Trees:
    forest = ExtraTreesClassifier(
        tree_count, min_samples_leaf=2, max_features=0.3, random_state=seed
    )
    forest.fit(rows.measures[chosen], labels[chosen], rows.weight[chosen])
    return Trees.from_forest(forest)
