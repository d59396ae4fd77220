"""Mines patterns, selects features among them and their neighbours, and fits the weights."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from threadpoolctl import threadpool_limits

from engine.errors import InputError
from engine.fields.features import Feature, at_offset, offsets
from engine.fields.matches import Indexes
from engine.fields.mining import MinedPatterns, mine
from engine.fields.model import FieldModel
from engine.fields.selection import Correlations
from engine.fields.settings import Selection, Settings
from engine.reading.fragments import Fragment

INVERSE_PENALTY = 1.0
MAX_ITERATIONS = 1000


def train(fragments: Sequence[Fragment], settings: Settings) -> FieldModel:
    require_labels(fragments)
    model = fit(fragments, settings)
    if not model.features:
        raise InputError(
            "No frequent pattern tells these labels apart. "
            "Add documents, or lower the minimum support."
        )
    return model


def require_labels(fragments: Sequence[Fragment]) -> None:
    if len({fragment.label for fragment in fragments} - {""}) < 2:
        raise InputError(
            "Training needs at least two different labels. "
            "Label the fragments that belong to no field “other”."
        )


def fit(fragments: Sequence[Fragment], settings: Settings) -> FieldModel:
    """Fragments without a label count for support and as neighbours, but teach nothing."""
    labelled = [row for row, fragment in enumerate(fragments) if fragment.label]
    label_counts = Counter(fragments[row].label for row in labelled)
    labels = sorted(label_counts)
    targets = np.array([labels.index(fragments[row].label) for row in labelled])

    frequent = mine(fragments, settings)
    mined = frequent.distinct()
    blocks = [at_offset(mined.matched, fragments, one) for one in offsets(settings.neighbours)]
    candidates = sparse.hstack(blocks, format="csc")
    if len(labelled) < len(fragments):
        candidates = candidates[labelled]
    features = _select(Correlations(candidates, targets), mined, labels, settings)
    weights, intercepts = _regress(candidates[:, list(features)], targets)
    record = {
        "documents": len({fragment.document for fragment in fragments}),
        "fragments": len(fragments),
        "labels": dict(label_counts.most_common()),
        "patterns": len(frequent.patterns),
        "settings": asdict(settings),
    }
    return FieldModel(labels, list(features.values()), weights, intercepts, record)


def _select(
    correlations: Correlations, mined: MinedPatterns, labels: list[str], settings: Settings
) -> dict[int, Feature]:
    """The selected features by their column among the candidates, the most relevant first."""
    plain = settings.selection == Selection.PLAIN
    columns = correlations.select_plain() if plain else correlations.select_per_label()
    relevance = np.array([correlations.relevance(label, columns) for label in range(len(labels))])
    favours = np.array([correlations.favours(label, columns) for label in range(len(labels))])
    features = {}
    for place, column in enumerate(columns.tolist()):
        block, pattern = divmod(column, len(mined.patterns))
        # Of two labels, a feature says as much about each: name the one that it favours.
        label = np.lexsort((favours[:, place], relevance[:, place]))[-1]
        features[column] = Feature(
            mined.patterns[pattern],
            offsets(settings.neighbours)[block],
            int(mined.support[pattern]),
            labels[label],
            float(relevance[label, place]),
            bool(favours[label, place]),
        )
    return dict(sorted(features.items(), key=lambda item: -item[1].relevance))


def _regress(
    matrix: sparse.csc_array, targets: Indexes
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Weights (features by labels) and intercepts, for a softmax."""
    from sklearn.linear_model import LogisticRegression  # Late, since it is slow to import.

    label_counts = np.bincount(targets)
    if not matrix.shape[1]:
        # A small fold can leave nothing to go on but how common each label is.
        return np.zeros((0, len(label_counts)), np.float32), np.log(label_counts, dtype=np.float32)
    # With matrices this small, BLAS threads only spin.
    with threadpool_limits(1):
        regression = LogisticRegression(C=INVERSE_PENALTY, max_iter=MAX_ITERATIONS)
        regression.fit(matrix.tocsr().astype(np.float64), targets)
    weights, intercepts = regression.coef_, regression.intercept_
    if len(label_counts) == 2:  # scikit-learn then gives only the second label's.
        weights, intercepts = np.vstack([0 * weights, weights]), np.append(0, intercepts)
    return weights.T.astype(np.float32), intercepts.astype(np.float32)
