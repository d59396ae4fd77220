"""Cross-validation folds that keep each group (a book, a publisher, a document) together."""

import warnings
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.errors import InputError

FOLD_COUNT = 5
FOLD_SEEDS = (0, 1, 2)


class Fold(NamedTuple):
    train: NDArray[np.intp]
    test: NDArray[np.intp]


def grouped_folds(
    labels: Sequence[Hashable], groups: Sequence[Hashable], *, seed: int, count: int = FOLD_COUNT
) -> list[Fold]:
    """Folds with about the same mix of labels; fewer than `count` if there are few groups."""
    # scikit-learn is imported late: it would add a second to the start of every site command.
    from sklearn.model_selection import GroupKFold, StratifiedGroupKFold

    label_codes, group_codes = _codes(labels), _codes(groups)
    count = min(count, len(set(groups)))
    if count < 2:
        raise InputError("Cross-validation needs at least two documents or groups. Add more.")
    can_stratify = np.bincount(label_codes).max() >= count
    splitter = StratifiedGroupKFold if can_stratify else GroupKFold
    with warnings.catch_warnings():
        # A label with fewer examples than there are folds is normal in users' data.
        warnings.filterwarnings("ignore", "The least populated class")
        splits = splitter(count, shuffle=True, random_state=seed).split(
            label_codes, label_codes, group_codes
        )
        return [Fold(train, test) for train, test in splits if len(test)]


def _codes(values: Sequence[Hashable]) -> NDArray[np.intp]:
    codes: dict[Hashable, int] = {}
    return np.array([codes.setdefault(value, len(codes)) for value in values], dtype=np.intp)
