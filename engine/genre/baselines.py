"""The paper's naive Bayes classifiers: the three of its section 2, and two that it proposes."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from engine.genre.features import MEASURES
from engine.genre.grammar import subjectivity, tag_ngrams
from engine.genre.lexicon import Array, Learned, Lesson, Reading

# The share of a feature's overall variance that is added to each genre's own.
VARIANCE_SMOOTHING = 0.01


def prolific_words(by_genre: Sequence[Sequence[Reading]]) -> Array:
    """The places in the lexicon of the words that most documents of some genre have."""
    shares = [np.mean([one.counts > 0 for one in genre], 0) for genre in by_genre]
    return np.flatnonzero(np.max(shares, 0) > 0.5)


class NaiveBayes(ABC):
    def can_judge(self, reading: Reading) -> bool:
        return not reading.text_problem

    @abstractmethod
    def log_likelihoods(self, learned: Learned, reading: Reading) -> Array: ...

    def scores(self, learned: Learned, reading: Reading) -> Array:
        # Naive Bayes's margins grow with the amount of text or ink, not with its chance of being
        # right. Standard scores keep their shape and drop their size.
        logs = self.log_likelihoods(learned, reading)
        return (logs - logs.mean()) / (logs.std() + 1e-6)


class ImageView(NaiveBayes):
    """Bernoulli naive Bayes on the first page's grid."""

    name = "image"

    def can_judge(self, reading: Reading) -> bool:
        return bool(reading.features.grid)

    def fit(self, lesson: Lesson) -> Learned:
        inked = np.array(
            [
                (np.sum([one.features.grid_cells() for one in genre], 0) + 1) / (len(genre) + 2)
                for genre in lesson.by_genre()
            ]
        )
        return {"log_odds": np.log(inked / (1 - inked)), "if_empty": np.log(1 - inked).sum(1)}

    def log_likelihoods(self, learned: Learned, reading: Reading) -> Array:
        return learned["log_odds"] @ reading.features.grid_cells() + learned["if_empty"]


class Gaussian(NaiveBayes):
    @abstractmethod
    def values(self, learned: Learned, reading: Reading) -> Array: ...

    def prepare(self, by_genre: Sequence[Sequence[Reading]]) -> Learned:
        """Learn whatever `values` needs."""
        return {}

    def fit(self, lesson: Lesson) -> Learned:
        by_genre = lesson.by_genre()
        learned = self.prepare(by_genre)
        tables = [np.array([self.values(learned, one) for one in genre]) for genre in by_genre]
        overall = np.vstack(tables).var(0)
        # A feature that never varies favours no genre, whatever variance it is given.
        added = np.where(overall > 1e-12, VARIANCE_SMOOTHING * overall, 1)
        return learned | {
            "means": np.array([table.mean(0) for table in tables]),
            "variances": np.array([table.var(0) for table in tables]) + added,
        }

    def log_likelihoods(self, learned: Learned, reading: Reading) -> Array:
        offsets = self.values(learned, reading) - learned["means"]
        return -0.5 * (offsets**2 / learned["variances"] + np.log(learned["variances"])).sum(1)


class Multinomial(NaiveBayes):
    @abstractmethod
    def counts(self, reading: Reading) -> Array: ...

    def fit(self, lesson: Lesson) -> Learned:
        totals = np.array([sum(map(self.counts, genre)) for genre in lesson.by_genre()]) + 1
        return {"log_rates": np.log(totals / totals.sum(1, keepdims=True))}

    def log_likelihoods(self, learned: Learned, reading: Reading) -> Array:
        return learned["log_rates"] @ self.counts(reading)


class StyleView(Gaussian):
    """The frequencies of selected words, length and fonts."""

    name = "style"

    def prepare(self, by_genre: Sequence[Sequence[Reading]]) -> Learned:
        return {"selected": prolific_words(by_genre)}

    def values(self, learned: Learned, reading: Reading) -> Array:
        measures = np.array([reading.features.measures[name] for name in MEASURES], float)
        return np.concatenate([reading.counts[learned["selected"]], measures])


class LanguageView(Multinomial):
    name = "language"

    def counts(self, reading: Reading) -> Array:
        return reading.counts


class PartOfSpeechView(Multinomial):
    name = "part-of-speech"

    def can_judge(self, reading: Reading) -> bool:
        return _is_english(reading)

    def counts(self, reading: Reading) -> Array:
        return tag_ngrams(reading.features.excerpt)


class SubjectivityView(Gaussian):
    name = "subjectivity"

    def can_judge(self, reading: Reading) -> bool:
        return _is_english(reading)

    def values(self, learned: Learned, reading: Reading) -> Array:
        return subjectivity(reading.features.excerpt)


def _is_english(reading: Reading) -> bool:
    return reading.features.language == "en" and not reading.text_problem
