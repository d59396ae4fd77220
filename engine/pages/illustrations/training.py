"""Learns which regions are illustrations, which outline them best, and how far to believe each."""

from collections.abc import Sequence

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from engine.errors import InputError
from engine.learning.blend import Blend
from engine.learning.dropout import fit_network
from engine.learning.folds import grouped_folds
from engine.learning.trees import Trees
from engine.pages.findings import Example
from engine.pages.illustrations.detector import Detector
from engine.pages.illustrations.features import Regions
from engine.pages.region_training import RegionRows, steady_threshold

INNER_FOLDS = 4
BOOSTING = {
    "max_iter": 100,
    "learning_rate": 0.12,
    "max_leaf_nodes": 12,
    "min_samples_leaf": 10,
    "max_features": 0.15,
    "max_bins": 32,
    "l2_regularization": 1.0,
    "early_stopping": False,
}
LEAST_SPREAD = 0.01
GOOD_OUTLINE = 0.65
THRESHOLDS, F1_SLACK = np.linspace(0.3, 0.7, 21), 0.01
TOO_FEW_BOOKS = (
    "Training needs outlined illustrations from several books, and pages with other graphics, "
    "such as ornaments or ruled tables. Label more."
)


class _Rows(RegionRows):
    LEAST_PART, MOST_ASTRAY = 0.15, 0.15

    @staticmethod
    def forms(regions: Regions) -> list[np.ndarray]:
        """A PDF's page teaches with its type and without, so that scans are no strangers."""
        own, scanned = regions.measures, regions.as_scanned().measures
        return [own] if np.array_equal(own, scanned) else [own, scanned]


def train(examples: Sequence[Example[Regions]], seed: int = 0) -> Detector:
    """The mean of one scorer for each fold, calibrated on the books that each has not seen."""
    pages = [one for one in examples if one.features and (one.boxes or not one.is_positive)]
    truth = np.array([page.is_positive for page in pages], bool)
    if truth.all() or not truth.any():
        raise InputError(TOO_FEW_BOOKS)
    rows = _Rows.of(pages, [1.0] * len(pages))
    scale = rows.measures.mean(axis=0), rows.measures.std(axis=0) + LEAST_SPREAD
    scorers: list[Blend] = []
    scores, books = np.zeros(len(pages)), [page.book for page in pages]
    for seen, unseen in grouped_folds(truth.tolist(), books, seed=seed, count=INNER_FOLDS):
        known = rows[np.isin(rows.page, seen) & rows.is_clear]
        scorers.append(_fit_scorer(known, scale, seed + len(scorers)))
        scores[unseen] = [scorers[-1].predict(pages[i].features.measures).max() for i in unseen]
    sigmoid = LogisticRegression().fit(scores[:, None], truth)
    confidences = sigmoid.predict_proba(scores[:, None])[:, 1]
    return Detector(
        Blend.averaged(scorers),
        _fit_outline(rows[rows.overlap > 0], seed),
        np.r_[sigmoid.coef_[0], sigmoid.intercept_],
        steady_threshold(confidences, truth, THRESHOLDS, F1_SLACK),
    )


def _fit_scorer(rows: _Rows, scale: tuple[np.ndarray, np.ndarray], seed: int) -> Blend:
    labels = rows.is_hit
    if labels.all() or not labels.any():
        raise InputError(TOO_FEW_BOOKS)
    boosted = HistGradientBoostingClassifier(**BOOSTING, random_state=seed)
    boosted.fit(rows.measures, labels, rows.weight)
    network = fit_network(rows.measures, labels, rows.weight, scale, seed)
    return Blend(Trees.from_boosting(boosted), network)


def _fit_outline(rows: _Rows, seed: int) -> Trees:
    forest = ExtraTreesClassifier(40, min_samples_leaf=4, max_features=0.3, random_state=seed)
    return Trees.from_forest(forest.fit(rows.measures, rows.overlap > GOOD_OUTLINE))
