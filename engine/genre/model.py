"""A trained genre model: each view's evidence, weighed and summed. Plain NumPy."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from engine.errors import InputError
from engine.genre.blend import Blend, Evidence
from engine.genre.features import EXTRACTOR_VERSION, OLDEST_EXTRACTOR, Features
from engine.genre.lexicon import Array, Learned, Lexicon, Reading
from engine.genre.linear import LinearView
from engine.genre.prediction import SURE_OF_GROUP, Prediction, Reason, group_confidence
from engine.genre.views import METHODS
from engine.genre.vocabulary import GENRES
from engine.learning.model_file import ModelFile

ANALYSIS = "genre"
CHECKSUM_DIGITS = 16
REASONS_OF_A_KIND = 6
MIN_REASON_WEIGHT = 0.01
# Without its words, a document is judged by weights that were learned from documents with words.
# So the answer is held to the lower figure, unless its layout takes it past the higher.
MOST_WITHOUT_WORDS = 0.5
SURE_BY_LAYOUT = 0.9
FIRST_WITH_LANGUAGES = 4
WEAK_CUES = "It has the look of this genre, but little of its wording."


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
                evidence[view.name] = np.zeros(len(self.genres))
                evidence[view.name][learned["genres"]] = view.scores(learned, reading)
        return evidence

    def linear_views(self) -> list[tuple[LinearView, Learned]]:
        views = (view for view in METHODS[self.method] if isinstance(view, LinearView))
        return [(view, self.learned[view.name]) for view in views if view.name in self.learned]


def blend_key(views: Iterable[str]) -> str:
    return "+".join(sorted(views))


@dataclass(frozen=True)
class GenreModel:
    classifiers: Classifiers
    # By blend_key, one for each set of views that can be all there is to judge by.
    blends: dict[str, Blend]
    name: str = ""
    # The file that it was loaded from, with its training record and scores.
    file: ModelFile | None = None

    @property
    def genres(self) -> list[str]:
        return self.classifiers.genres

    def predict(self, features: Features) -> Prediction:
        reading = self.classifiers.lexicon.read(features)
        evidence = self.classifiers.evidence(reading)
        note = _note(reading, evidence)
        if not evidence:
            tied = self._ranked(np.full(len(self.genres), 1 / len(self.genres)))
            return Prediction(self.genres[0], tied[self.genres[0]], True, tied, {}, note, self.name)
        blend = self.blend_for(evidence)
        probabilities = blend.probabilities(evidence, self.genres)
        sure = blend.is_sure(probabilities, evidence)
        if not reading.is_understood and self.classifiers.learned.keys() != evidence.keys():
            sure = sure and "layout" in evidence and probabilities.max() >= SURE_BY_LAYOUT
            probabilities = probabilities if sure else held_down(probabilities)
        if not (sure or note) and blend.threshold and probabilities.max() >= blend.threshold:
            note = WEAK_CUES
        scores = self._ranked(probabilities)
        genre, confidence = next(iter(scores.items()))
        of_group = group_confidence(genre, scores)
        knows_group = genre in GENRES and (sure or of_group >= SURE_OF_GROUP)
        return Prediction(
            genre,
            confidence,
            needs_review=not sure,
            scores=scores,
            views={
                view: self._ranked(self.blends[view].probabilities(evidence, self.genres))
                for view in evidence
            },
            note=note,
            model=self.name,
            group=GENRES[genre].group if knows_group else "",
            group_confidence=of_group,
            reasons=self._reasons(reading, blend, genre),
        )

    def blend_for(self, views: Collection[str]) -> Blend:
        """Views that were never tried together, as for a plain text, are never sure."""
        if blend := self.blends.get(blend_key(views)):
            return blend
        whole = max(self.blends.values(), key=lambda one: len(one.weights))
        return Blend({view: whole.weights[view] for view in views}, whole.group_weight, None)

    def representation(self, features: Features) -> Array:
        """The views' centred inputs, from which a small model can learn other genres."""
        reading = self.classifiers.lexicon.read(features)
        parts = [
            view.centred(learned, reading) if view.can_judge(reading) else 0 * learned["centre"]
            for view, learned in self.classifiers.linear_views()
        ]
        return np.concatenate(parts or [np.zeros(0)])

    def was_trained_on(self, sha256: str) -> bool:
        checksums = self.file.parameters["checksums"] if self.file else ()
        return sha256[:CHECKSUM_DIGITS] in checksums

    def _ranked(self, probabilities: Array) -> dict[str, float]:
        pairs = zip(self.genres, probabilities.tolist(), strict=True)
        return dict(sorted(pairs, key=lambda pair: -pair[1]))

    def _reasons(self, reading: Reading, blend: Blend, genre: str) -> list[Reason]:
        direction = blend.direction(genre, self.genres)
        found: list[Reason] = []
        for view, learned in self.classifiers.linear_views():
            if weight := blend.weights.get(view.name):
                pulls = weight * learned["weights"] @ direction[learned["genres"]]
                found += view.reasons(learned, reading, pulls, self.classifiers.lexicon)
        found.sort(key=lambda reason: -reason.weight)
        kept: list[Reason] = []
        for reason in found:
            of_its_kind = sum(other.kind == reason.kind for other in kept)
            is_new = all(other.text != reason.text for other in kept)
            if is_new and reason.weight >= MIN_REASON_WEIGHT and of_its_kind < REASONS_OF_A_KIND:
                kept.append(reason)
        return kept

    def to_file(
        self, training: dict[str, Any], scores: dict[str, Any], checksums: Sequence[str] = ()
    ) -> ModelFile:
        fitted = self.classifiers
        arrays = {
            f"{view}.{name}": array
            for view, learned in fitted.learned.items()
            for name, array in learned.items()
        }
        parameters = {
            "genres": fitted.genres,
            "lexicon": asdict(fitted.lexicon),
            "blends": {key: asdict(blend) for key, blend in self.blends.items()},
            "checksums": sorted(one[:CHECKSUM_DIGITS] for one in checksums if one),
        }
        return ModelFile(
            ANALYSIS, fitted.method, EXTRACTOR_VERSION, arrays, parameters, training, scores
        )

    @classmethod
    def from_file(cls, file: ModelFile, name: str) -> Self:
        file.require_extractor(EXTRACTOR_VERSION, OLDEST_EXTRACTOR)
        if file.method not in METHODS:
            raise InputError(f"This model's method, “{file.method}”, is unknown. Retrain it.")
        learned: dict[str, Learned] = {}
        for key, array in file.arrays.items():
            view, _, array_name = key.partition(".")
            learned.setdefault(view, {})[array_name] = array
        stored = file.parameters
        words = dict(stored["lexicon"])
        if file.extractor_version < FIRST_WITH_LANGUAGES:
            words["languages"] = ["en"] if words.pop("english_only") else []
        lexicon = Lexicon(**words)
        classifiers = Classifiers(file.method, stored["genres"], lexicon, learned)
        blends = {key: Blend(**blend) for key, blend in stored["blends"].items()}
        return cls(classifiers, blends, name, file)


def held_down(probabilities: Array) -> Array:
    """Mix in just enough of an even spread to bring the highest down to MOST_WITHOUT_WORDS."""
    even, highest = 1 / len(probabilities), probabilities.max()
    # With very few genres, an even spread is itself near the limit, and the order must survive.
    limit = max(MOST_WITHOUT_WORDS, 1.2 * even)
    if highest <= limit:
        return probabilities
    return even + (probabilities - even) * (limit - even) / (highest - even)


def _note(reading: Reading, evidence: Evidence) -> str:
    features = reading.features
    problem = (
        reading.text_problem if not (reading.is_understood and evidence.keys() - {"image"}) else ""
    )
    why = f" {features.ocr_fault}." if features.ocr_fault else ""
    if not problem:
        return (
            f"{features.text_fault}: its pages were read by OCR.{why}"
            if features.text_fault
            else ""
        )
    if not (features.grid or features.words):
        return "The pages sampled are blank: there is nothing to judge."
    if not evidence:
        return f"{problem}: this model cannot judge it.{why}"
    return f"{problem}: judged by its {'layout' if 'layout' in evidence else 'image'} alone.{why}"
