"""Trains a model by the default method or by the paper's."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from scipy import sparse

from engine.errors import InputError
from engine.fields.choice import Lesson, mined_features, own_features
from engine.fields.crf import TEMPERATURE, Crf, fit_crf
from engine.fields.cues.vocabulary import Block, default_blocks, handwritten_blocks, learn_cues
from engine.fields.model import FieldModel
from engine.learning.threads import one_thread
from engine.patterns.features import Feature, feature_matrix
from engine.patterns.growth import document_numbers
from engine.patterns.matches import Indexes
from engine.patterns.mining import mine
from engine.patterns.settings import Method, Settings
from engine.text.fragments import Fragment

INVERSE_PENALTY = 1.0
MAX_ITERATIONS = 1000


def train(fragments: Sequence[Fragment], settings: Settings) -> FieldModel:
    require_labels(fragments)
    model = fit(fragments, settings)
    if not model.features:
        remedy = "the pruning threshold" if settings.prune_below else "the minimum support"
        raise InputError(
            f"No frequent pattern tells these labels apart. Add documents, or lower {remedy}."
        )
    return model


def require_labels(fragments: Sequence[Fragment]) -> None:
    if len({fragment.label for fragment in fragments} - {""}) < 2:
        raise InputError(
            "Training needs at least two different labels. "
            "Label the lines that belong to no field “other”."
        )


def fit(fragments: Sequence[Fragment], settings: Settings) -> FieldModel:
    """Fragments without a label count for support and as context, but are no label's examples."""
    lesson, mined = Lesson.of(fragments), mine(fragments, settings)
    features = mined_features(lesson, mined, settings) + own_features(lesson, settings)
    features.sort(key=lambda one: -one.relevance)
    record = _record(fragments, settings, len(mined.patterns))
    del mined  # Its matches would otherwise stay in memory beside the cues.
    if settings.method == Method.PAPER:
        return _fit_unchained(lesson, features, [], record)
    cues, matrices = learn_cues(fragments, default_blocks(settings.neighbours))
    need_boxes = np.array([False] * len(features) + cues.need_boxes())
    matrix = _side_by_side(features, fragments, matrices)
    with one_thread():
        crf = fit_crf(matrix, lesson.targets, document_numbers(fragments), need_boxes)
    return FieldModel(lesson.labels, features, cues, crf, TEMPERATURE, record)


def fit_fixed(fragments: Sequence[Fragment], settings: Settings) -> FieldModel:
    """The paper's baseline: its classifier on a team's own regexes, or else on our fixed ones."""
    lesson = Lesson.of(fragments)
    blocks = [] if settings.own_regexes else handwritten_blocks(settings.neighbours)
    record = _record(fragments, settings, pattern_count=0)
    return _fit_unchained(lesson, own_features(lesson, settings), blocks, record)


def _fit_unchained(
    lesson: Lesson, features: list[Feature], blocks: list[Block], record: dict[str, Any]
) -> FieldModel:
    cues, matrices = learn_cues(lesson.fragments, blocks)
    matrix = _side_by_side(features, lesson.fragments, matrices)
    regression = _regress(matrix[lesson.labelled], lesson.targets[lesson.labelled])
    return FieldModel(lesson.labels, features, cues, regression, 1.0, record)


def _side_by_side(
    features: list[Feature], fragments: Sequence[Fragment], cues: Iterable[sparse.csr_array]
) -> sparse.csr_array:
    matched = feature_matrix(features, fragments).tocsr().astype(np.float32)
    return sparse.hstack([matched, *cues], format="csr")


def _record(
    fragments: Sequence[Fragment], settings: Settings, pattern_count: int
) -> dict[str, Any]:
    return {
        "documents": len({one.document for one in fragments}),
        "fragments": len(fragments),
        "labels": dict(Counter(one.label for one in fragments if one.label).most_common()),
        "patterns": pattern_count,
        "settings": asdict(settings),
    }


def _regress(matrix: sparse.csr_array, targets: Indexes) -> Crf:
    """Logistic regression, which is a chain whose labels do not bear on each other."""
    from sklearn.linear_model import LogisticRegression  # Late, since it is slow to import.

    label_counts = np.bincount(targets)
    unchained = np.zeros((len(label_counts),) * 2, np.float32)
    if not matrix.shape[1] or len(label_counts) == 1:
        # A small fold can leave nothing to go on but how common each label is.
        weights = np.zeros((matrix.shape[1], len(label_counts)), np.float32)
        return Crf(weights, np.log(label_counts, dtype=np.float32), unchained)
    with one_thread():
        regression = LogisticRegression(C=INVERSE_PENALTY, max_iter=MAX_ITERATIONS)
        regression.fit(matrix.astype(np.float64), targets)
    weights, intercepts = regression.coef_, regression.intercept_
    if len(label_counts) == 2:  # scikit-learn then gives only the second label's.
        weights, intercepts = np.vstack([0 * weights, weights]), np.append(0, intercepts)
    return Crf(weights.T.astype(np.float32), intercepts.astype(np.float32), unchained)
