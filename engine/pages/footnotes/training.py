"""Learns which block is the top of the notes, then how far to believe a page's best block."""

from collections.abc import Sequence

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from engine.errors import InputError
from engine.learning.blend import Blend
from engine.learning.folds import grouped_folds
from engine.learning.network import Network, standardised
from engine.learning.trees import Trees
from engine.pages.findings import Example
from engine.pages.footnotes.detector import Detector
from engine.pages.footnotes.features import Features
from engine.pages.footnotes.targets import label_blocks
from engine.pages.footnotes.typeset import typeset_rows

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
# Measures of which more can only speak for notes, and those of which it can only speak against.
FOR_NOTES = frozenset(
    {"contrast", "short_rule_at_left", "smaller_lines", "justified_above"}
    | {"raised_openings", "opens_marked", "opens_bracketed", "opens_apart", "calls_above"}
    | {"called_and_marked", "keyed_openings", "keyed_share", "keyed_at_foot"}
    | {"opens_with_marker", "opens_with_raised_marker", "first_marker_matches"}
    | {"markers_matched", "answers_call"}
)
AGAINST_NOTES = frozenset(
    {"type_size", "smallest_view", "glyph_size", "type_step", "first_size", "x_height"}
    | {"short_glyph_height", "tall_glyph_height", "stem_spacing", "size_to_prose", "sure_size"}
    | {"median_size", "tall_to_prose", "ascent_to_prose", "size_to_largest", "as_small_above"}
    | {"drop_in_size", "drop_in_pitch", "text_after", "remoteness", "widest_space"}
    | {"marked_openings_above", "unmarked_type", "unmarked_and_no_smaller", "under_caption"}
    | {"states_rights"}
)
NETWORK = {"hidden_layer_sizes": (64,), "alpha": 0.05, "learning_rate_init": 0.004, "max_iter": 20}
# Each pass hides this share of the measures, so that one spoiled by dirt or blur does not decide.
HIDDEN_SHARE = 0.15
BATCHES = 40
LEAST_SPREAD = 0.01
THRESHOLDS = np.linspace(0.3, 0.8, 11)
# Most of a library's pages have no notes, so a false alarm costs more than a miss.
FALSE_ALARM_COST = 1.3


def train(examples: Sequence[Example[Features]], seed: int = 0) -> Detector:
    """The mean of one scorer for each fold, calibrated on the books that each has not seen."""
    pages = [example for example in examples if example.features]
    truth = np.array([page.is_positive for page in pages], bool)
    rows = [labelled_rows(page) for page in pages]
    _require_books_on_both_sides(pages)
    names, chance = pages[0].features.names, np.random.default_rng(seed)
    typeset = typeset_rows(names)
    measures = np.vstack([*rows, typeset])[:, :-1]
    mean, spread = measures.mean(axis=0), measures.std(axis=0).clip(LEAST_SPREAD)
    scorers: list[Blend] = []
    scores = np.zeros(len(pages))
    for fold in grouped_folds(truth.tolist(), [page.book for page in pages], seed=seed):
        seen = np.vstack([rows[i] for i in fold.train])
        # Never more than the real ones, so that a library's own pages have the last word.
        added = chance.permutation(typeset)[: len(seen)]
        trees = _boost(np.vstack([seen, added[::2]]), names, seed)
        scorer = Blend(trees, _fit_network(np.vstack([seen, added]), mean, spread, chance))
        scorers.append(scorer)
        scores[fold.test] = [scorer.predict(pages[i].features.values).max() for i in fold.test]
    return _calibrated(Blend.averaged(scorers), scores, truth)


def _require_books_on_both_sides(pages: Sequence[Example[Features]]) -> None:
    with_notes = {page.book for page in pages if (label_blocks(page) == 1).any()}
    without = {page.book for page in pages if not page.is_positive}
    if min(len(with_notes), len(without)) < 2:
        raise InputError(
            "Training needs pages with footnotes from two books or more, "
            "and pages without from as many. Label more books."
        )


def labelled_rows(page: Example[Features]) -> np.ndarray:
    """Blocks' measures, then their label. A PDF's page teaches both with its text and without."""
    labels = label_blocks(page)
    forms = [page.features]
    if page.features["has_text"].any():
        forms.append(page.features.without_text())
    return np.vstack([np.column_stack([form.values, labels])[~np.isnan(labels)] for form in forms])


def _boost(rows: np.ndarray, names: Sequence[str], seed: int) -> Trees:
    directions = [(name in FOR_NOTES) - (name in AGAINST_NOTES) for name in names]
    model = HistGradientBoostingClassifier(**BOOSTING, monotonic_cst=directions, random_state=seed)
    return Trees.from_boosting(model.fit(rows[:, :-1], rows[:, -1]))


def _fit_network(
    rows: np.ndarray, mean: np.ndarray, spread: np.ndarray, chance: np.random.Generator
) -> Network:
    # A small set gets smaller batches, and so about as many steps as a large one.
    batch_size = max(1, len(rows) // BATCHES)
    state = np.random.RandomState(chance.integers(2**32))
    model = MLPClassifier(**NETWORK, batch_size=batch_size, random_state=state)
    measures = standardised(rows[:, :-1], mean, spread) / np.float32(1 - HIDDEN_SHARE)
    for _ in range(model.max_iter):
        is_shown = chance.random(measures.shape, np.float32) >= HIDDEN_SHARE
        model.partial_fit(measures * is_shown, rows[:, -1], classes=(0, 1))
    return Network.from_perceptron(model, mean, spread)


def _calibrated(scorer: Blend, scores: np.ndarray, truth: np.ndarray) -> Detector:
    sigmoid = LogisticRegression().fit(scores[:, None], truth)
    threshold = _threshold(sigmoid.predict_proba(scores[:, None])[:, 1], truth)
    return Detector(scorer, sigmoid.coef_.item(), sigmoid.intercept_.item(), threshold)


def _threshold(chances: np.ndarray, truth: np.ndarray) -> float:
    """The least costly one. Its step is softened, so that no single page decides it."""
    found = (1 + np.tanh((chances - THRESHOLDS[:, None]) / 0.2)) / 2
    costs = FALSE_ALARM_COST * found[:, ~truth].sum(axis=1) - found[:, truth].sum(axis=1)
    return round(float(THRESHOLDS[costs.argmin()]), 2)
