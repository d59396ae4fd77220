"""The rows of the paper's Table 1, and our own detector, each as a way to answer unseen pages.

The learners are imported late, so that the site can list the methods without loading scikit-learn.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from engine.errors import InputError
from engine.pages.findings import Example
from engine.pages.paper.features import LayoutFeatures
from engine.pages.paper.measures import Measures

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator

    from engine.learning.olex import OlexGA

Pages = Sequence[Example[Measures]]
Describe = Callable[[LayoutFeatures], np.ndarray]

SVM_PENALTY = 3


@dataclass(frozen=True)
class Method:
    label: str
    description: str
    # Learns from the first pages with a seed, and says which of the second have footnotes.
    answer: Callable[[Pages, Pages, int], list[bool]]
    # The paper's own F-measure, on pages of ECCO.
    published_f1: float | None = None


def fit_olex(pages: Pages, seed: int) -> "OlexGA":
    from engine.learning.olex import OlexGA

    return OlexGA(random_state=seed).fit(*_table(pages, _rules))


def _answer_by_olex(seen: Pages, unseen: Pages, seed: int) -> list[bool]:
    return _predict(fit_olex(seen, seed), unseen, _rules)


def _answer_by_svm(describe: Describe, seen: Pages, unseen: Pages, seed: int) -> list[bool]:
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    machine = make_pipeline(StandardScaler(), SVC(C=SVM_PENALTY))
    return _predict(machine.fit(*_table(seen, describe)), unseen, describe)


def _answer_by_default(seen: Pages, unseen: Pages, seed: int) -> list[bool]:
    from engine.pages.footnotes.training import train

    examples = [Example(p.features.blocks, p.boxes, p.is_positive, p.book) for p in seen]
    detector = train(examples, seed)
    return [detector.find(page.features.blocks).confidence >= detector.threshold for page in unseen]


def _table(pages: Pages, describe: Describe) -> tuple[np.ndarray, list[bool]]:
    answers = [page.is_positive for page in pages if page.features.layout]
    if len(set(answers)) < 2:
        raise InputError(
            "Too few books have pages of text both with footnotes and without. Label more."
        )
    return _rows(pages, describe), answers


def _predict(model: "BaseEstimator", pages: Pages, describe: Describe) -> list[bool]:
    """A page with too little text to measure is answered no, and is scored like any other."""
    answers = np.array([page.features.layout is not None for page in pages])
    if answers.any():
        answers[answers.nonzero()] = model.predict(_rows(pages, describe))
    return answers.tolist()


def _rows(pages: Pages, describe: Describe) -> np.ndarray:
    return np.array([describe(page.features.layout) for page in pages if page.features.layout])


def _boxes(layout: LayoutFeatures) -> np.ndarray:
    return layout.boxes


def _rules(layout: LayoutFeatures) -> np.ndarray:
    return layout.rules


def _both(layout: LayoutFeatures) -> np.ndarray:
    return np.append(layout.boxes, layout.rules)


METHODS = {
    "olex-ga": Method("Olex-GA", "A rule over the 72 features", _answer_by_olex, 0.8587),
    "svm": Method("SVM", "On both layout models' features", partial(_answer_by_svm, _both), 0.8476),
    "line-boxes": Method(
        "First layout model",
        "An SVM on the DCT of the lines' boxes",
        partial(_answer_by_svm, _boxes),
        0.8145,
    ),
    "rule-features": Method(
        "Second layout model", "An SVM on the 72 features", partial(_answer_by_svm, _rules), 0.8066
    ),
    "default": Method(
        "Pressmark's default", "Trained afresh, on these pages alone", _answer_by_default
    ),
}
