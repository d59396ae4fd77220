"""Fits a page model to labelled pages."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from engine.errors import InputError
from engine.learning.folds import grouped_folds
from engine.pages.features import PageFeatures
from engine.pages.labels import LabelledPage
from engine.pages.svm import Svm, standardise

PENALTY = 3
# Cross-validation leaves books out, and calibration leaves out more inside each fold.
FEWEST_BOOKS = 5
TOO_FEW_BOOKS = (
    f"Training needs pages with footnotes from at least {FEWEST_BOOKS} books, and pages of text "
    "without them from as many. Label more books."
)


@dataclass(frozen=True)
class Example:
    page: LabelledPage
    features: PageFeatures | None


def check_enough_books(examples: Sequence[Example]) -> None:
    for answer in (True, False):
        books = {one.page.book for one in examples if one.features and one.page.footnote == answer}
        if len(books) < FEWEST_BOOKS:
            raise InputError(TOO_FEW_BOOKS)


def fit_svm(examples: Sequence[Example], seed: int = 0) -> Svm:
    """Platt's sigmoid is fitted to margins on books that the machine has not seen."""
    pages = [example.page for example in examples if example.features]
    features = np.array([example.features.values for example in examples if example.features])
    answers = np.array([page.footnote for page in pages])
    mean, deviation = features.mean(axis=0), features.std(axis=0).clip(1e-3)
    features = standardise(features, mean, deviation)

    margins = np.zeros((len(pages), 1))
    for train, test in grouped_folds(answers.tolist(), [page.book for page in pages], seed=seed):
        margins[test, 0] = _fit(features[train], answers[train]).decision_function(features[test])
    sigmoid = LogisticRegression(C=10).fit(margins, answers)
    slope = sigmoid.coef_.item()

    machine = _fit(features, answers)
    return Svm(
        mean,
        deviation,
        support_vectors=features[machine.support_],
        gamma=np.array(machine.gamma),
        weights=slope * machine.dual_coef_[0],
        bias=np.array(slope * machine.intercept_.item() + sigmoid.intercept_.item()),
    )


def _fit(features: np.ndarray, answers: np.ndarray) -> SVC:
    if answers.all() or not answers.any():
        raise InputError("Too few books have each kind of page to leave some out. Label more.")
    return SVC(C=PENALTY, gamma=1 / features.shape[1]).fit(features, answers)
