"""A trained model: features, cues and weights, which label fragments and save as plain data."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from engine.errors import InputError
from engine.fields.chain import Chains, Weights
from engine.fields.crf import Crf
from engine.fields.cues.families import FAMILIES
from engine.fields.cues.scopes import SCOPES
from engine.fields.cues.vocabulary import Cues
from engine.fields.reasons import Reason, cue_reasons, pattern_reason
from engine.learning.correction import softmax
from engine.learning.model_file import ModelFile
from engine.patterns.elements import Element, Kind
from engine.patterns.features import Feature, feature_matrix
from engine.patterns.growth import document_numbers
from engine.text.fragments import Fragment

ANALYSIS = "fields"
METHOD = "mined-patterns"
# Raise this when tokens, elements or cues change their meaning or their wording.
EXTRACTOR_VERSION = 3

# Fragments by some of a model's columns, and those columns' weights.
Part = tuple[sparse.csr_array, Weights]


@dataclass(frozen=True)
class Prediction:
    label: str
    confidence: float


@dataclass(frozen=True)
class FieldModel:
    labels: list[str]
    # The most relevant first.
    features: list[Feature]
    cues: Cues
    # Its weights are for the features, and then for the cues.
    crf: Crf
    # Log-odds are divided by this.
    temperature: float
    training: dict[str, Any]
    scores: dict[str, Any] = field(default_factory=dict)

    def predict(self, fragments: Sequence[Fragment]) -> list[Prediction]:
        """Each fragment's likeliest label, given the whole of its document."""
        if not fragments:
            return []
        evidence, context = self._log_odds(fragments, self._parts(fragments))
        probabilities = softmax((evidence + context) / self.temperature)
        return [
            Prediction(self.labels[best], confidence)
            for best, confidence in zip(
                probabilities.argmax(axis=1), probabilities.max(axis=1).tolist(), strict=True
            )
        ]

    def explain(self, fragments: Sequence[Fragment], index: int) -> list[Reason]:
        """Why one fragment gets its label. The weights add up to its log-odds over the next."""
        name = fragments[index].document
        document = [one for one in fragments if one.document == name]
        row = sum(one.document == name for one in fragments[:index])
        texts = {place - row: one.text for place, one in enumerate(document)}
        parts = list(self._parts(document))
        evidence, context = (one[row] for one in self._log_odds(document, parts))
        ranked = np.argsort(-(evidence + context), kind="stable")[:2]
        best, second = ranked[0], ranked[-1]

        def lead(scores: NDArray[np.floating]) -> float:
            return float(scores[best] - scores[second]) / self.temperature

        def present(matrix: sparse.csr_array, weights: Weights) -> dict[int, float]:
            cells = slice(*matrix.indptr[row : row + 2])
            held = zip(matrix.indices[cells], matrix.data[cells], strict=True)
            return {column: lead(value * weights[column]) for column, value in held}

        rival = f"“{self.labels[best]}” rather than “{self.labels[second]}”"
        reasons = [
            Reason(f"The leaning of any line to {rival}", "", None, 0, lead(self.crf.intercepts)),
            Reason("The likely labels of the lines around it", "", None, 0, lead(context)),
        ]
        for column, weight in present(*parts[0]).items():
            feature = self.features[column]
            reasons.append(pattern_reason(feature, texts[feature.offset], weight))
        for block, part in zip(self.cues.blocks, parts[1:], strict=True):
            values = self.cues.values[block[0]]
            by_value = {values[column]: weight for column, weight in present(*part).items()}
            reasons += cue_reasons(block, by_value, texts)
        return sorted((one for one in reasons if one.weight), key=lambda one: -one.weight)

    def _parts(self, fragments: Sequence[Fragment]) -> Iterator[Part]:
        start = len(self.features)
        yield feature_matrix(self.features, fragments).tocsr(), self.crf.weights[:start]
        for matrix in self.cues.matrices(fragments):
            yield matrix, self.crf.weights[start : start + matrix.shape[1]]
            start += matrix.shape[1]

    def _log_odds(
        self, fragments: Sequence[Fragment], parts: Iterable[Part]
    ) -> tuple[Weights, NDArray[np.float64]]:
        """Fragments by labels: what each shows itself, and what the rest of its chain adds."""
        evidence = sum((matrix @ weights for matrix, weights in parts), self.crf.intercepts)
        documents = document_numbers(fragments)
        order = np.argsort(documents, kind="stable")
        beliefs = Chains(np.bincount(documents)).beliefs(evidence[order], self.crf.transitions)
        return evidence, beliefs.context[np.argsort(order)]

    def save(self, path: Path) -> None:
        ModelFile(
            ANALYSIS,
            METHOD,
            EXTRACTOR_VERSION,
            arrays=vars(self.crf),
            parameters={
                "labels": self.labels,
                "features": list(map(vars, self.features)),
                "cues": vars(self.cues),
                "temperature": self.temperature,
            },
            training=self.training,
            scores=self.scores,
        ).save(path)

    @classmethod
    def load(cls, path: Path) -> "FieldModel":
        file = ModelFile.load(path, ANALYSIS)
        file.require_extractor(EXTRACTOR_VERSION)
        try:
            labels = file.parameters["labels"]
            features = [_feature_from(record) for record in file.parameters["features"]]
            cues = _cues_from(file.parameters["cues"])
            crf = Crf(
                file.arrays["weights"].reshape(len(features) + cues.width, len(labels)),
                file.arrays["intercepts"].reshape(len(labels)),
                file.arrays["transitions"].reshape(len(labels), len(labels)),
            )
            temperature = float(file.parameters["temperature"])
        except (KeyError, TypeError, ValueError):
            raise InputError("This model file is damaged. Train the model again.") from None
        return cls(labels, features, cues, crf, temperature, file.training, file.scores)


def _feature_from(record: dict[str, Any]) -> Feature:
    pattern = tuple(Element(Kind(kind), value) for kind, value in record["pattern"])
    return replace(Feature(**record), pattern=pattern, redundant=tuple(record["redundant"]))


def _cues_from(record: dict[str, Any]) -> Cues:
    blocks = [(family, scope) for family, scope in record["blocks"]]
    if not all(family in FAMILIES and scope in SCOPES for family, scope in blocks):
        raise ValueError("unknown cue")
    return Cues(blocks, {family: record["values"][family] for family, _ in blocks})
