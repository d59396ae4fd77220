"""Learns which regions are tables, which outline them best, and how far to believe a page."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from engine.errors import InputError
from engine.learning.dropout import fit_network
from engine.learning.folds import grouped_folds
from engine.learning.network import Network
from engine.pages.findings import Example
from engine.pages.region_training import RegionRows, steady_threshold
from engine.pages.tables.detector import Detector
from engine.pages.tables.features import Regions
from engine.pages.tables.specimens import specimen

INNER_FOLDS = 4
# Made-up pages join the real ones in this proportion, and each counts for less.
SPECIMEN_SHARE, MOST_SPECIMENS, SPECIMEN_WEIGHT = 0.6, 800, 0.3
# Keeps a measure that hardly varies from being magnified.
SMALLEST_SCALE = 0.02
# As a region's overlap with its table rises from one to the other, its outline's worth goes to 1.
POOR_OUTLINE, GOOD_OUTLINE = 0.55, 0.9
NO_REGION_SCORE = -10.0
TOO_FEW_BOOKS = "Training needs outlined tables from several books, and pages without. Label more."
THRESHOLDS, F1_SLACK = np.linspace(0.2, 0.8, 25), 0.02


class _Rows(RegionRows):
    LEAST_PART, MOST_ASTRAY = 0.25, 0.2

    @staticmethod
    def forms(regions: Regions) -> list[np.ndarray]:
        """A PDF's page teaches with its text and without, so having text is no cue in itself."""
        return [regions.measures, *([regions.without_text().measures] if regions.has_text else ())]


def train(examples: Sequence[Example[Regions]], seed: int = 0) -> Detector:
    """The mean of one scorer for each fold, calibrated on the books that each has not seen."""
    pages = [page for page in examples if page.boxes or not page.is_positive]
    truth = np.array([page.is_positive for page in pages], bool)
    outlined = [page for page in pages if page.boxes and page.features]
    if truth.all() or len({page.book for page in outlined}) < 2:
        raise InputError(TOO_FEW_BOOKS)
    rows = _with_specimens(pages)
    scale = rows.measures.mean(axis=0), rows.measures.std(axis=0) + SMALLEST_SCALE
    scorers: list[Network] = []
    scores, books = np.full(len(pages), NO_REGION_SCORE), [page.book for page in pages]
    for _, unseen in grouped_folds(truth.tolist(), books, seed=seed, count=INNER_FOLDS):
        known = rows[~np.isin(rows.page, unseen) & rows.is_clear]
        scorers.append(_fit_scorer(known, scale, seed + len(scorers)))
        for index in unseen:
            if regions := pages[index].features:
                scores[index] = scorers[-1].predict(regions.measures).max()
    sigmoid = LogisticRegression().fit(scores[:, None], truth)
    confidences = sigmoid.predict_proba(scores[:, None])[:, 1]
    return Detector(
        Network.averaged(scorers),
        _fit_outline(rows[rows.overlap > 0], scale, seed),
        np.r_[sigmoid.coef_[0], sigmoid.intercept_],
        steady_threshold(confidences, truth, THRESHOLDS, F1_SLACK),
    )


def _with_specimens(pages: Sequence[Example[Regions]]) -> _Rows:
    count = min(round(SPECIMEN_SHARE * len(pages)), MOST_SPECIMENS)
    weights = [1.0] * len(pages) + [SPECIMEN_WEIGHT] * count
    return _Rows.of([*pages, *map(specimen, range(count))], weights)


def _fit_scorer(rows: _Rows, scale: tuple[np.ndarray, np.ndarray], seed: int) -> Network:
    if not rows.is_hit.any():
        raise InputError(TOO_FEW_BOOKS)
    # An empty region is no table: the one counter-example, if all other pages are plain prose.
    measures = np.pad(rows.measures, ((0, 1), (0, 0)))
    labels, weights = np.append(rows.is_hit, False), np.append(rows.weight, 1)
    return fit_network(measures, labels, weights, scale, seed)


def _fit_outline(rows: _Rows, scale: tuple[np.ndarray, np.ndarray], seed: int) -> Network:
    worth = np.interp(rows.overlap, (POOR_OUTLINE, GOOD_OUTLINE), (0, 1)).astype(np.float32)
    return fit_network(rows.measures, worth, rows.weight, scale, seed)
