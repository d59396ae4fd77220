"""An adapted model, its answers and its file. Plain NumPy."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from engine.genre.features import EXTRACTOR_VERSION, Features
from engine.genre.model import GenreModel
from engine.genre.predict import model_from_file
from engine.genre.prediction import Prediction, Reason
from engine.genre.vocabulary import GENRES, genre_label
from engine.learning.correction import Array, Correction, Inputs, softmax
from engine.learning.model_file import ModelFile

METHOD = "adapted"
BASE_PREFIX = "base/"
CHECKSUM_DIGITS = 16

# No genre is so unlikely that labels cannot raise it.
LEAST_SCORE = 0.002
# Before any label, a genre that the base lacks is as likely as this.
NEW_GENRE_SCORE = 0.02
# The confidence that needs no review where the base is sure of the same genre, and elsewhere.
SURE_WITH_BASE = 0.6
SURE_ALONE = 0.85
SURE_OF_GROUP = 0.9
# In log-odds. Less is not worth naming as a reason.
LEAST_WEIGHT = 0.25


def base_inputs(
    base: GenreModel, genres: Sequence[str], read: Sequence[tuple[Features, Prediction]]
) -> Inputs:
    """From documents' features, each with the base's answer."""
    known = np.array(
        [[answer.scores.get(g, NEW_GENRE_SCORE) for g in genres] for _, answer in read]
    )
    return Inputs(
        prior=np.log(known + LEAST_SCORE),
        scores=np.array([[answer.scores[genre] for genre in base.genres] for _, answer in read]),
        representation=np.array([base.representation(features) for features, _ in read]),
    )


@dataclass(frozen=True)
class AdaptedModel:
    base: GenreModel
    genres: list[str]
    correction: Correction
    # The factor that calibrates the log-odds.
    sharpness: float
    # How the SHA-256 of each labelled document begins.
    checksums: frozenset[str]
    name: str = ""
    file: ModelFile | None = None

    def was_trained_on(self, sha256: str) -> bool:
        return sha256[:CHECKSUM_DIGITS] in self.checksums or self.base.was_trained_on(sha256)

    def predict(self, features: Features) -> Prediction:
        shipped = self.base.predict(features)
        if not shipped.views:
            tied = dict.fromkeys(self.genres, 1 / len(self.genres))
            return Prediction(
                self.genres[0], tied[self.genres[0]], True, tied, {}, shipped.note, self.name
            )
        inputs = base_inputs(self.base, self.genres, [(features, shipped)])
        probabilities = softmax(self.sharpness * self.correction.log_odds(inputs))[0].tolist()
        scores = dict(sorted(zip(self.genres, probabilities, strict=True), key=lambda s: -s[1]))
        genre, confidence = next(iter(scores.items()))
        group, group_confidence = _group(genre, scores)
        # The base notes what it could not read, and labels cannot make up for that.
        is_unreadable = bool(shipped.note) and shipped.needs_review
        is_backed = genre == shipped.genre and not shipped.needs_review
        is_sure = confidence >= (SURE_WITH_BASE if is_backed else SURE_ALONE)
        return replace(
            shipped,
            genre=genre,
            confidence=confidence,
            needs_review=is_unreadable or not is_sure,
            scores=scores,
            model=self.name,
            group=group if group_confidence >= SURE_OF_GROUP and not is_unreadable else "",
            group_confidence=group_confidence,
            reasons=self._reasons(genre, shipped, inputs),
        )

    def _reasons(self, genre: str, shipped: Prediction, inputs: Inputs) -> list[Reason]:
        def weight(log_odds: Array) -> float:
            return self.sharpness * float(log_odds[0, self.genres.index(genre)] - log_odds.mean())

        name = genre_label(genre)
        likeness = weight(self.correction.by_likeness(inputs))
        own = [Reason("trait", f"Resembles documents that you labelled “{name}”", likeness)]
        by_answer = weight(self.correction.by_answer(inputs))
        if genre == shipped.genre:
            own.append(Reason("trait", "Your labels bear out the shipped model here", by_answer))
        else:
            text = f"What the shipped model scores like this, you tend to label “{name}”"
            own.append(Reason("trait", text, by_answer))
            if genre in shipped.scores:
                text = f"The shipped model gives “{name}” {shipped.scores[genre]:.0%}"
                own.append(Reason("trait", text, weight(inputs.prior)))
        # The base's reasons speak for its own answer only.
        kept = shipped.reasons if genre == shipped.genre else []
        reasons = [
            *(replace(one, weight=self.sharpness * one.weight) for one in kept),
            *(one for one in own if one.weight >= LEAST_WEIGHT),
        ]
        return sorted(reasons, key=lambda reason: -reason.weight)

    def to_file(self, training: dict[str, Any], scores: dict[str, Any]) -> ModelFile:
        assert self.base.file, "a base is always loaded from a file"
        base = dict(vars(self.base.file))
        arrays = {BASE_PREFIX + name: array for name, array in base.pop("arrays").items()}
        parameters = {
            "genres": self.genres,
            "sharpness": self.sharpness,
            "checksums": sorted(self.checksums),
            "base": base,
        }
        return replace(
            self.base.file,
            method=METHOD,
            arrays=arrays | vars(self.correction),
            parameters=parameters,
            training=training,
            scores=scores,
        )

    @classmethod
    def from_file(cls, file: ModelFile, name: str) -> Self:
        file.require_extractor(EXTRACTOR_VERSION)
        own = dict(file.arrays)
        arrays = {
            key.removeprefix(BASE_PREFIX): own.pop(key)
            for key in file.arrays
            if key.startswith(BASE_PREFIX)
        }
        stored = file.parameters
        base = model_from_file(ModelFile(arrays=arrays, **stored["base"]), name)
        checksums = frozenset(stored["checksums"])
        return cls(
            base, stored["genres"], Correction(**own), stored["sharpness"], checksums, name, file
        )


def _group(genre: str, scores: dict[str, float]) -> tuple[str, float]:
    """A library's own genres belong to no group."""
    if genre not in GENRES:
        return "", 0.0
    group = GENRES[genre].group
    return group, sum(
        p for slug, p in scores.items() if slug in GENRES and GENRES[slug].group == group
    )
