"""Learns which block is the top of the notes, then how far to believe a page's best block."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from engine.errors import InputError
from engine.learning.folds import grouped_folds
from engine.learning.trees import Trees
from engine.pages.findings import Example
from engine.pages.footnotes.detector import Detector
from engine.pages.footnotes.features import Features
from engine.pages.footnotes.targets import label_blocks

BOOSTING = {
    "max_iter": 150,
    "learning_rate": 0.08,
    "max_depth": 5,
    "max_leaf_nodes": 12,
    "min_samples_leaf": 10,
    "max_features": 0.2,
    "l2_regularization": 3.0,
    "max_bins": 63,
    "early_stopping": False,
}
# Measures of which more can only speak for notes (1) or against them (-1).
DIRECTIONS = {
    "type_size": -1,
    "type_step": -1,
    "first_size": -1,
    "x_height": -1,
    "short_glyph_height": -1,
    "tall_glyph_height": -1,
    "stem_spacing": -1,
    "contrast": 1,
    "text_after": -1,
    "raised_openings": 1,
    "opens_with_marker": 1,
    "opens_with_raised_marker": 1,
    "first_marker_matches": 1,
    "markers_matched": 1,
}
THRESHOLDS = np.linspace(0.3, 0.8, 11)
# Most of a library's pages have no notes, so a false alarm costs more than a miss.
FALSE_ALARM_COST = 1.5


def train(examples: Sequence[Example[Features]], seed: int = 0) -> Detector:
    """The mean of one model for each fold, calibrated on the books that each has not seen."""
    pages = [example for example in examples if example.features]
    truth = np.array([page.is_positive for page in pages], bool)
    for side in (True, False):
        if len({page.book for page in pages if page.is_positive == side}) < 2:
            raise InputError(
                "Training needs pages with footnotes from two books or more, "
                "and pages without from as many. Label more books."
            )
    rows = [_rows(page) for page in pages]
    models, scores = [], np.zeros(len(pages))
    for fold in grouped_folds(truth.tolist(), [page.book for page in pages], seed=seed):
        model = _boost(np.vstack([rows[i] for i in fold.train]), pages[0].features.names, seed)
        scores[fold.test] = [model.predict(pages[i].features.values).max() for i in fold.test]
        models.append(model)
    sigmoid = LogisticRegression().fit(scores[:, None], truth)
    detector = Detector(Trees.averaged(models), sigmoid.coef_.item(), sigmoid.intercept_.item(), 0)
    return replace(detector, threshold=_threshold(detector.chance(scores), truth))


def _rows(page: Example[Features]) -> np.ndarray:
    """Blocks' measures, then their label. A PDF's page teaches both with its text and without."""
    labels = label_blocks(page)
    forms = [page.features]
    if page.features["has_text"].any():
        forms.append(page.features.without_text())
    return np.vstack([np.column_stack([form.values, labels])[~np.isnan(labels)] for form in forms])


def _boost(rows: np.ndarray, names: Sequence[str], seed: int) -> Trees:
    directions = [DIRECTIONS.get(name, 0) for name in names]
    model = HistGradientBoostingClassifier(**BOOSTING, monotonic_cst=directions, random_state=seed)
    return Trees.from_boosting(model.fit(rows[:, :-1], rows[:, -1]))


def _threshold(chances: np.ndarray, truth: np.ndarray) -> float:
    """The least costly one. Its step is softened, so that no single page decides it."""
    found = (1 + np.tanh((chances - THRESHOLDS[:, None]) / 0.2)) / 2
    costs = FALSE_ALARM_COST * found[:, ~truth].sum(axis=1) - found[:, truth].sum(axis=1)
    return round(float(THRESHOLDS[costs.argmin()]), 2)
