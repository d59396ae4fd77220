"""The three naive Bayes classifiers of section 2 of the paper, and the methods made of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

import numpy as np
from numpy.typing import NDArray

from engine.genre.features import MEASURES
from engine.genre.lexicon import Reading

Array = NDArray[Any]
Learned = dict[str, Array]


class View(Protocol):
    """One way to look at a document. What it learns is plain arrays, for the model file."""

    name: ClassVar[str]

    def can_judge(self, reading: Reading) -> bool: ...

    def fit(self, by_genre: Sequence[Sequence[Reading]]) -> Learned:
        """Learn from one list of documents for each genre. No list is empty."""

    def log_likelihoods(self, learned: Learned, reading: Reading) -> Array:
        """One figure for each of the genres given to `fit`."""


@dataclass(frozen=True)
class ImageView:
    """Bernoulli naive Bayes on the first page's grid."""

    name: ClassVar[str] = "image"

    def can_judge(self, reading: Reading) -> bool:
        return bool(reading.features.grid)

    def fit(self, by_genre: Sequence[Sequence[Reading]]) -> Learned:
        inked = np.array(
            [
                (np.sum([one.features.grid_cells() for one in genre], 0) + 1) / (len(genre) + 2)
                for genre in by_genre
            ]
        )
        return {"log_odds": np.log(inked / (1 - inked)), "if_empty": np.log(1 - inked).sum(1)}

    def log_likelihoods(self, learned: Learned, reading: Reading) -> Array:
        return learned["log_odds"] @ reading.features.grid_cells() + learned["if_empty"]


@dataclass(frozen=True)
class StyleView:
    """Gaussian naive Bayes on the frequencies of selected words, length and fonts."""

    name: ClassVar[str] = "style"
    # Take roots of word rates and logarithms of measures, which are nearer to a bell curve.
    damped: bool = False
    # The share of a feature's overall variance that is added to each genre's own.
    smoothing: float = 0.01

    def can_judge(self, reading: Reading) -> bool:
        return not reading.text_problem

    def fit(self, by_genre: Sequence[Sequence[Reading]]) -> Learned:
        shares = [np.mean([one.counts > 0 for one in genre], 0) for genre in by_genre]
        selected = np.flatnonzero(np.max(shares, 0) > 0.5)
        tables = [np.array([self._values(one, selected) for one in genre]) for genre in by_genre]
        overall = np.vstack(tables).var(0)
        # A feature that never varies favours no genre, whatever variance it is given.
        added = np.where(overall > 1e-12, self.smoothing * overall, 1)
        return {
            "selected": selected,
            "means": np.array([table.mean(0) for table in tables]),
            "variances": np.array([table.var(0) for table in tables]) + added,
        }

    def log_likelihoods(self, learned: Learned, reading: Reading) -> Array:
        offsets = self._values(reading, learned["selected"]) - learned["means"]
        return -0.5 * (offsets**2 / learned["variances"] + np.log(learned["variances"])).sum(1)

    def _values(self, reading: Reading, selected: Array) -> Array:
        counts = reading.counts[selected]
        measures = np.array([reading.features.measures[name] for name in MEASURES], float)
        if self.damped:
            rates = counts / reading.features.folded_words.total()
            return np.concatenate([np.sqrt(rates), np.log1p(measures)])
        return np.concatenate([counts, measures])


@dataclass(frozen=True)
class LanguageView:
    """Multinomial naive Bayes on word counts."""

    name: ClassVar[str] = "language"
    # Take logarithms of counts, so that one document's pet word does not stand for its genre.
    damped: bool = False
    smoothing: float = 1.0

    def can_judge(self, reading: Reading) -> bool:
        return not reading.text_problem

    def fit(self, by_genre: Sequence[Sequence[Reading]]) -> Learned:
        totals = np.array([sum(map(self._values, genre)) for genre in by_genre]) + self.smoothing
        return {"log_rates": np.log(totals / totals.sum(1, keepdims=True))}

    def log_likelihoods(self, learned: Learned, reading: Reading) -> Array:
        return learned["log_rates"] @ self._values(reading)

    def _values(self, reading: Reading) -> Array:
        return np.log1p(reading.counts) if self.damped else reading.counts


DEFAULT_METHOD = "combined"
METHOD_LABELS = {
    "image": "Image (naive Bayes)",
    "style": "Style (naive Bayes)",
    "language": "Language (naive Bayes)",
    "combined": "All views combined",
}
VIEW_LABELS = {"image": "Page image", "style": "Style", "language": "Words"}
METHODS: dict[str, tuple[View, ...]] = {
    "image": (ImageView(),),
    "style": (StyleView(),),
    "language": (LanguageView(),),
    "combined": (
        ImageView(),
        StyleView(damped=True, smoothing=1.0),
        LanguageView(damped=True, smoothing=0.1),
    ),
}
