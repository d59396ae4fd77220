"""A trained genre model: each view's evidence, tempered and summed. Plain NumPy."""

from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from engine.errors import InputError
from engine.genre.features import EXTRACTOR_VERSION, Features
from engine.genre.lexicon import Lexicon, Reading
from engine.genre.prediction import Prediction, Reason
from engine.genre.views import METHODS, Array, Learned
from engine.learning.model_file import ModelFile

__all__ = ["ANALYSIS", "GenreModel", "Prediction", "Reason"]

ANALYSIS = "genre"
# By view, a standard score for each genre. A view that cannot judge the document is left out.
Evidence = dict[str, Array]


@dataclass(frozen=True)
class Classifiers:
    """A method's views, fitted."""

    method: str
    genres: list[str]
    lexicon: Lexicon
    # By view. Beside the view's own arrays, "genres" lists those that it had examples of.
    learned: dict[str, Learned]

    def evidence(self, reading: Reading) -> Evidence:
        evidence = {}
        for view in METHODS[self.method]:
            if (learned := self.learned.get(view.name)) and view.can_judge(reading):
                # Naive Bayes's margins grow with the amount of text or ink, not with its chance
                # of being right. Standard scores keep their shape and drop their size.
                logs = view.log_likelihoods(learned, reading)
                scores = np.zeros(len(self.genres))
                scores[learned["genres"]] = (logs - logs.mean()) / (logs.std() + 1e-6)
                evidence[view.name] = scores
        return evidence


@dataclass(frozen=True)
class Weights:
    """How far each view is believed when it judges alone, and beside the others."""

    alone: dict[str, float]
    together: dict[str, float]

    def probabilities(self, evidence: Evidence, genre_count: int) -> Array:
        weights = self.alone if len(evidence) == 1 else self.together
        logits = np.zeros(genre_count)
        for view, scores in evidence.items():
            logits += weights[view] * scores
        odds = np.exp(logits - logits.max())
        return odds / odds.sum()


@dataclass(frozen=True)
class GenreModel:
    classifiers: Classifiers
    weights: Weights
    # The least confidence that needs no review; None if the model never proved that reliable.
    threshold: float | None
    name: str = ""
    # The file that it was loaded from, with its training record and scores.
    file: ModelFile | None = None

    @property
    def genres(self) -> list[str]:
        return self.classifiers.genres

    def representation(self, features: Features) -> Array:
        """A dense vector of fixed length, from which a small model can learn other genres."""
        evidence = self.classifiers.evidence(self.classifiers.lexicon.read(features))
        blank = np.zeros(len(self.genres))
        return np.concatenate([evidence.get(view, blank) for view in self.weights.together])

    def was_trained_on(self, sha256: str) -> bool:
        return self.file is not None and sha256[:16] in self.file.parameters.get("checksums", ())

    def predict(self, features: Features) -> Prediction:
        reading = self.classifiers.lexicon.read(features)
        evidence = self.classifiers.evidence(reading)
        scores = self._scores(evidence)
        genre, confidence = next(iter(scores.items()))
        return Prediction(
            genre,
            confidence,
            needs_review=not evidence or self.threshold is None or confidence < self.threshold,
            scores=scores,
            views={view: self._scores({view: own}) for view, own in evidence.items()},
            note=_note(reading, evidence),
            model=self.name,
        )

    def _scores(self, evidence: Evidence) -> dict[str, float]:
        genres = self.classifiers.genres
        probabilities = self.weights.probabilities(evidence, len(genres)).tolist()
        return dict(sorted(zip(genres, probabilities, strict=True), key=lambda pair: -pair[1]))

    def to_file(self, training: dict[str, Any], scores: dict[str, Any]) -> ModelFile:
        fitted = self.classifiers
        arrays = {
            f"{view}.{name}": array
            for view, learned in fitted.learned.items()
            for name, array in learned.items()
        }
        parameters = {
            "genres": fitted.genres,
            "words": fitted.lexicon.words,
            "min_known_share": fitted.lexicon.min_known_share,
            "weights": asdict(self.weights),
            "threshold": self.threshold,
        }
        return ModelFile(
            ANALYSIS, fitted.method, EXTRACTOR_VERSION, arrays, parameters, training, scores
        )

    @classmethod
    def from_file(cls, file: ModelFile, name: str) -> Self:
        file.require_extractor(EXTRACTOR_VERSION)
        if file.method not in METHODS:
            raise InputError(f"This model's method, “{file.method}”, is unknown. Retrain it.")
        learned: dict[str, Learned] = {}
        for key, array in file.arrays.items():
            view, _, array_name = key.partition(".")
            learned.setdefault(view, {})[array_name] = array
        stored = file.parameters
        lexicon = Lexicon(stored["words"], stored["min_known_share"])
        classifiers = Classifiers(file.method, stored["genres"], lexicon, learned)
        return cls(classifiers, Weights(**stored["weights"]), stored["threshold"], name, file)


def _note(reading: Reading, evidence: Evidence) -> str:
    if evidence:
        return f"{reading.text_problem}: judged by its image alone." if reading.text_problem else ""
    if reading.text_problem and not reading.features.grid:
        return "The pages sampled are blank: there is nothing to judge."
    return f"{reading.text_problem or 'No usable page image'}: this model cannot judge it."
