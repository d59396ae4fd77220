"""Learns which regions are tables, which outline them best, and how far to believe a page."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression

from engine.errors import InputError
from engine.learning.dropout import fit_network
from engine.learning.folds import grouped_folds
from engine.learning.network import Network
from engine.pages.findings import Example
from engine.pages.tables.boxes import areas, overlaps, shared_areas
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
THRESHOLDS = np.linspace(0.2, 0.8, 25)


@dataclass(frozen=True)
class _Rows:
    """Regions, with how each lies on its page's true tables."""

    page: np.ndarray
    measures: np.ndarray
    share_in_table: np.ndarray
    overlap: np.ndarray
    weight: np.ndarray

    @classmethod
    def of(cls, pages: Sequence[Example[Regions]], weights: Sequence[float]) -> "_Rows":
        parts = []
        for place, page in enumerate(pages):
            if not page.features:
                continue
            boxes, tables = page.features.boxes, np.array(page.boxes).reshape(-1, 4)
            share = shared_areas(boxes, tables).sum(axis=1) / areas(boxes)
            overlap = overlaps(boxes, tables).max(axis=1, initial=0)
            # A PDF's page teaches with its text and without, so having text is no cue in itself.
            forms = [page.features]
            if page.features.has_text:
                forms.append(page.features.without_text())
            places = np.full(len(boxes), place)
            weight = np.full(len(boxes), weights[place] * len(boxes) ** -0.5 / len(forms))
            parts += [(places, form.measures, share, overlap, weight) for form in forms]
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def __getitem__(self, chosen: np.ndarray) -> "_Rows":
        return _Rows(*(column[chosen] for column in vars(self).values()))

    @property
    def is_table(self) -> np.ndarray:
        return (self.overlap > 0.5) | (self.share_in_table > 0.7) & (self.overlap > 0.25)

    @property
    def is_clear(self) -> np.ndarray:
        """Scraps of a table, and regions that straddle its edge, teach nothing either way."""
        return self.is_table | (self.share_in_table < 0.2)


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
    return Detector(
        Network.averaged(scorers),
        _fit_outline(rows[rows.overlap > 0], scale, seed),
        np.r_[sigmoid.coef_[0], sigmoid.intercept_],
        _best_threshold(sigmoid.predict_proba(scores[:, None])[:, 1], truth),
    )


def _with_specimens(pages: Sequence[Example[Regions]]) -> _Rows:
    count = min(round(SPECIMEN_SHARE * len(pages)), MOST_SPECIMENS)
    weights = [1.0] * len(pages) + [SPECIMEN_WEIGHT] * count
    return _Rows.of([*pages, *map(specimen, range(count))], weights)


def _fit_scorer(rows: _Rows, scale: tuple[np.ndarray, np.ndarray], seed: int) -> Network:
    if not rows.is_table.any():
        raise InputError(TOO_FEW_BOOKS)
    # An empty region is no table: the one counter-example, if all other pages are plain prose.
    measures = np.pad(rows.measures, ((0, 1), (0, 0)))
    labels, weights = np.append(rows.is_table, False), np.append(rows.weight, 1)
    return fit_network(measures, labels, weights, scale, seed)


def _fit_outline(rows: _Rows, scale: tuple[np.ndarray, np.ndarray], seed: int) -> Network:
    worth = np.interp(rows.overlap, (POOR_OUTLINE, GOOD_OUTLINE), (0, 1)).astype(np.float32)
    return fit_network(rows.measures, worth, rows.weight, scale, seed)


def _best_threshold(confidences: np.ndarray, truth: np.ndarray) -> float:
    """The middle of the thresholds that give nearly the best F1: steadier than the best itself."""
    flagged = confidences >= THRESHOLDS[:, None]
    hits, alarms = (flagged & truth).sum(axis=1), (flagged & ~truth).sum(axis=1)
    f1 = 2 * hits / (hits + truth.sum() + alarms)
    return round(float(THRESHOLDS[f1 >= f1.max() - 0.02].mean()), 2)
