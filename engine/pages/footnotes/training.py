"""Learns which block is the top of the notes, then how far to believe a page's best block."""

import warnings
from collections.abc import Sequence

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from engine.errors import InputError
from engine.learning.folds import grouped_folds
from engine.learning.network import Network, standardised
from engine.learning.trees import Trees
from engine.pages.findings import Example
from engine.pages.footnotes.detector import Detector, Scorer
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
    "smallest_view": -1,
    "glyph_size": -1,
    "short_rule_at_left": 1,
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
NETWORK = {"hidden_layer_sizes": (48,), "alpha": 0.05, "learning_rate_init": 0.004, "max_iter": 25}
BATCHES = 40
LEAST_SPREAD = 0.01
THRESHOLDS = np.linspace(0.3, 0.8, 11)
# Most of a library's pages have no notes, so a false alarm costs more than a miss.
FALSE_ALARM_COST = 1.3


def train(examples: Sequence[Example[Features]], seed: int = 0) -> Detector:
    """The mean of one scorer for each fold, calibrated on the books that each has not seen."""
    pages = [example for example in examples if example.features]
    truth = np.array([page.is_positive for page in pages], bool)
    rows = [_rows(page) for page in pages]
    _require_books_on_both_sides(pages)
    measures = np.vstack(rows)[:, :-1]
    mean, spread = measures.mean(axis=0), measures.std(axis=0).clip(LEAST_SPREAD)
    trees: list[Trees] = []
    networks: list[Network] = []
    scores = np.zeros(len(pages))
    for fold in grouped_folds(truth.tolist(), [page.book for page in pages], seed=seed):
        seen = np.vstack([rows[i] for i in fold.train])
        trees.append(_boost(seen, pages[0].features.names, seed))
        networks.append(_fit_network(seen, mean, spread, seed + len(networks)))
        scorer = Scorer(trees[-1], networks[-1])
        scores[fold.test] = [scorer.score(pages[i].features).max() for i in fold.test]
    return _calibrated(Scorer(Trees.averaged(trees), Network.averaged(networks)), scores, truth)


def _require_books_on_both_sides(pages: Sequence[Example[Features]]) -> None:
    with_notes = {page.book for page in pages if (label_blocks(page) == 1).any()}
    without = {page.book for page in pages if not page.is_positive}
    if min(len(with_notes), len(without)) < 2:
        raise InputError(
            "Training needs pages with footnotes from two books or more, "
            "and pages without from as many. Label more books."
        )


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


def _fit_network(rows: np.ndarray, mean: np.ndarray, spread: np.ndarray, seed: int) -> Network:
    # A small set gets smaller batches, and so about as many steps as a large one.
    batch_size = max(1, len(rows) // BATCHES)
    model = MLPClassifier(**NETWORK, batch_size=batch_size, random_state=seed)
    with warnings.catch_warnings():
        # Stopping early keeps the network smooth.
        warnings.simplefilter("ignore", ConvergenceWarning)
        model.fit(standardised(rows[:, :-1], mean, spread), rows[:, -1])
    return Network.from_perceptron(model, mean, spread)


def _calibrated(scorer: Scorer, scores: np.ndarray, truth: np.ndarray) -> Detector:
    sigmoid = LogisticRegression().fit(scores[:, None], truth)
    threshold = _threshold(sigmoid.predict_proba(scores[:, None])[:, 1], truth)
    return Detector(scorer, sigmoid.coef_.item(), sigmoid.intercept_.item(), threshold)


def _threshold(chances: np.ndarray, truth: np.ndarray) -> float:
    """The least costly one. Its step is softened, so that no single page decides it."""
    found = (1 + np.tanh((chances - THRESHOLDS[:, None]) / 0.2)) / 2
    costs = FALSE_ALARM_COST * found[:, ~truth].sum(axis=1) - found[:, truth].sum(axis=1)
    return round(float(THRESHOLDS[costs.argmin()]), 2)
