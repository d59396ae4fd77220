"""Learns which regions are tables, which outline them best, and how far to believe a page."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from engine.errors import InputError
from engine.learning.folds import grouped_folds
from engine.learning.trees import Trees
from engine.pages.findings import Example
from engine.pages.tables.boxes import areas, overlaps, shared_areas
from engine.pages.tables.detector import Detector
from engine.pages.tables.features import Regions
from engine.pages.tables.scoring import Scorer, standardise

INNER_FOLDS = 4
BOOSTING = {
    "max_iter": 120,
    "max_leaf_nodes": 10,
    "min_samples_leaf": 10,
    "max_features": 0.15,
    "max_bins": 32,
    "l2_regularization": 1.0,
    "early_stopping": False,
}
# With few books to learn from, the trees are told which way these measures point.
FOR_A_TABLE = {
    *("aligned", "well_aligned", "aligned_left", "aligned_right", "aligned_inner", "stripes"),
    *("full_columns", "wide_columns", "column_depth", "divided_rows", "rows_alike", "figures"),
    *("long_rules", "inner_rules", "upright_rules", "from_foot", "prose_share_elsewhere"),
    *("amounts", "table_caption", "steps_across", "returns", "bold_head"),
    *("level_edges", "inner_level_edges", "inner_upright_edges", "edged_grid"),
}
AGAINST_A_TABLE = {
    *("crossing_cells", "tall_cells", "type_spread", "cells_beside", "last_like_page_numbers"),
    *("upright_overrun", "rule_above", "rule_below", "like_contents"),
    *("figure_caption", "list_heading", "rising_numbers", "sections", "maths", "set_by_column"),
    "lookalike",
}
# Keeps a measure that hardly varies from being magnified.
SMALLEST_SCALE = 0.02
GOOD_OUTLINE = 0.7
NO_REGION_SCORE = -10.0
TOO_FEW_BOOKS = "Training needs outlined tables from several books, and pages without. Label more."
THRESHOLDS = np.linspace(0.2, 0.8, 25)


@dataclass(frozen=True)
class _Rows:
    """Regions, with how each lies on its page's true tables."""

    names: tuple[str, ...]
    measures: np.ndarray
    share_in_table: np.ndarray
    overlap: np.ndarray
    weight: np.ndarray

    @classmethod
    def of(cls, pages: Sequence[Example[Regions]]) -> "_Rows":
        pages = [page for page in pages if page.features]
        if not pages:
            raise InputError(TOO_FEW_BOOKS)
        parts = []
        for page in pages:
            boxes, tables = page.features.boxes, np.array(page.boxes).reshape(-1, 4)
            share = shared_areas(boxes, tables).sum(axis=1) / areas(boxes)
            overlap = overlaps(boxes, tables).max(axis=1, initial=0)
            # A PDF's page teaches with its text and without, so having text is no cue in itself.
            forms = [page.features]
            if page.features.has_text:
                forms.append(page.features.without_text())
            weight = np.full(len(boxes), len(boxes) ** -0.5 / len(forms))
            parts += [(form.measures, share, overlap, weight) for form in forms]
        return cls(pages[0].features.names, *map(np.concatenate, zip(*parts, strict=True)))

    @property
    def is_table(self) -> np.ndarray:
        return (self.overlap > 0.5) | (self.share_in_table > 0.7) & (self.overlap > 0.25)

    @property
    def is_clear(self) -> np.ndarray:
        """Scraps of a table, and regions that straddle its edge, teach nothing either way."""
        return self.is_table | (self.share_in_table < 0.2)


def train(examples: Sequence[Example[Regions]], seed: int = 0) -> Detector:
    pages = [page for page in examples if page.boxes or not page.is_positive]
    truth = np.array([page.is_positive for page in pages], bool)
    if truth.all() or not truth.any():
        raise InputError(TOO_FEW_BOOKS)
    scores = np.full(len(pages), NO_REGION_SCORE)
    books = [page.book for page in pages]
    for fold in grouped_folds(truth.tolist(), books, seed=seed, count=INNER_FOLDS):
        scorer = _fit_scorer(_Rows.of([pages[index] for index in fold.train]), seed)
        for index in fold.test:
            if regions := pages[index].features:
                scores[index] = scorer.log_odds(regions.measures).max()
    sigmoid = LogisticRegression().fit(scores[:, None], truth)
    rows = _Rows.of(pages)
    return Detector(
        _fit_scorer(rows, seed),
        _fit_outline(rows, seed),
        np.r_[sigmoid.coef_[0], sigmoid.intercept_],
        _best_threshold(sigmoid.predict_proba(scores[:, None])[:, 1], truth),
    )


def _fit_scorer(rows: _Rows, seed: int) -> Scorer:
    clear = rows.is_clear
    if not rows.is_table.any():
        raise InputError(TOO_FEW_BOOKS)
    # An empty region is no table: the one counter-example, if all other pages are plain prose.
    measures = np.pad(rows.measures[clear], ((0, 1), (0, 0)))
    labels, weights = np.append(rows.is_table[clear], False), np.append(rows.weight[clear], 1)
    directions = [(n in FOR_A_TABLE) - (n in AGAINST_A_TABLE) for n in rows.names]
    boosted = HistGradientBoostingClassifier(
        **BOOSTING, monotonic_cst=directions, random_state=seed
    )
    boosted.fit(measures, labels, weights)
    centres, scales = measures.mean(axis=0), measures.std(axis=0) + SMALLEST_SCALE
    linear = LogisticRegression(C=0.1, max_iter=300)
    linear.fit(standardise(measures, centres, scales), labels, weights)
    return Scorer(Trees.from_boosting(boosted), centres, scales, linear.coef_[0], linear.intercept_)


def _fit_outline(rows: _Rows, seed: int) -> Trees:
    chosen = rows.overlap > 0
    forest = ExtraTreesClassifier(60, min_samples_leaf=2, max_features=0.3, random_state=seed)
    forest.fit(rows.measures[chosen], rows.overlap[chosen] > GOOD_OUTLINE)
    return Trees.from_forest(forest)


def _best_threshold(confidences: np.ndarray, truth: np.ndarray) -> float:
    """The middle of the thresholds that give nearly the best F1: steadier than the best itself."""
    flagged = confidences >= THRESHOLDS[:, None]
    f1 = 2 * (flagged & truth).sum(axis=1) / (flagged.sum(axis=1) + truth.sum())
    return round(float(THRESHOLDS[f1 >= f1.max() - 0.01].mean()), 2)
