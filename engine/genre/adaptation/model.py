"""An adapted model, its answers and its file. Plain NumPy."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from engine.genre.features import EXTRACTOR_VERSION, OLDEST_EXTRACTOR, Features
from engine.genre.model import CHECKSUM_DIGITS, SURE_BY_LAYOUT, WEAK_CUES, GenreModel, held_down
from engine.genre.prediction import SURE_OF_GROUP, Prediction, Reason, group_confidence
from engine.genre.vocabulary import GENRES, genre_label
from engine.learning.correction import Array, Correction, Inputs, softmax
from engine.learning.model_file import ModelFile

METHOD = "adapted"
BASE_PREFIX = "base/"

# The confidence that needs no review where the base gave another answer.
SURE_ALONE = 0.8
# In log-odds. Less is not worth naming as a reason.
LEAST_WEIGHT = 0.25


def base_inputs(
    base: GenreModel, genres: Sequence[str], read: Sequence[tuple[Features, Prediction]]
) -> Inputs:
    """From documents' features, each with the base's answer."""
    return Inputs(
        start=np.array([[answer.scores.get(genre, 0) for genre in genres] for _, answer in read]),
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
        probabilities = softmax(self.sharpness * self.correction.log_odds(inputs))[0]
        place = int(probabilities.argmax())
        genre = self.genres[place]
        sure = probabilities[place] >= self._threshold(genre, shipped, inputs)
        if not self.base.classifiers.lexicon.read(features).is_understood:
            sure = sure and self._layout_justifies(place, shipped, inputs)
            probabilities = probabilities if sure else held_down(probabilities)
        pairs = zip(self.genres, probabilities.tolist(), strict=True)
        scores = dict(sorted(pairs, key=lambda pair: -pair[1]))
        of_group = group_confidence(genre, scores)
        knows_group = genre in GENRES and (sure or of_group >= SURE_OF_GROUP)
        keeps_note = shipped.note != WEAK_CUES or (genre == shipped.genre and not sure)
        return replace(
            shipped,
            genre=genre,
            confidence=scores[genre],
            needs_review=not sure,
            scores=scores,
            note=shipped.note if keeps_note else "",
            model=self.name,
            group=GENRES[genre].group if knows_group else "",
            group_confidence=of_group,
            reasons=self._reasons(genre, shipped, inputs),
        )

    def _threshold(self, genre: str, shipped: Prediction, inputs: Inputs) -> float:
        proven = self.base.blend_for(shipped.views).threshold
        if not (proven and genre == shipped.genre):
            return SURE_ALONE
        added = self.correction.added(inputs)[0]
        is_borne_out = added[self.genres.index(genre)] - added.mean() >= LEAST_WEIGHT
        # What the base held back for its weak cues waits until labels speak for it.
        is_held_back = shipped.needs_review and shipped.confidence >= proven
        return np.inf if is_held_back and not is_borne_out else proven

    def _layout_justifies(self, place: int, shipped: Prediction, inputs: Inputs) -> bool:
        """Without its words, either the base or the library's labels must be sure unaided."""
        if self.genres[place] == shipped.genre and not shipped.needs_review:
            return True
        by_labels = softmax(self.sharpness * self.correction.added(inputs))[0, place]
        return "layout" in shipped.views and by_labels >= SURE_BY_LAYOUT

    def _reasons(self, genre: str, shipped: Prediction, inputs: Inputs) -> list[Reason]:
        def weight(log_odds: Array) -> float:
            return self.sharpness * float(log_odds[0, self.genres.index(genre)] - log_odds.mean())

        name = genre_label(genre)
        traits = weight(self.correction.from_representation(inputs))
        own = [Reason("trait", f"Going by your labels, its traits point to “{name}”", traits)]
        by_answer = weight(self.correction.from_answer(inputs))
        if genre == shipped.genre:
            own.append(Reason("trait", "Your labels bear out the shipped model here", by_answer))
        else:
            text = f"Going by your labels, such scores from the shipped model mean “{name}”"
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
        file.require_extractor(EXTRACTOR_VERSION, OLDEST_EXTRACTOR)
        own = dict(file.arrays)
        arrays = {
            key.removeprefix(BASE_PREFIX): own.pop(key)
            for key in file.arrays
            if key.startswith(BASE_PREFIX)
        }
        stored = file.parameters
        base = GenreModel.from_file(ModelFile(arrays=arrays, **stored["base"]), name)
        checksums = frozenset(stored["checksums"])
        return cls(
            base, stored["genres"], Correction(**own), stored["sharpness"], checksums, name, file
        )
