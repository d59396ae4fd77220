"""A trained model: features and their weights, which label fragments and save as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray
from scipy.special import softmax

from engine.errors import InputError
from engine.fields.elements import Element, Kind
from engine.fields.features import Feature, feature_matrix, neighbour_rows
from engine.fields.patterns import as_regex
from engine.fields.reasons import Reason
from engine.learning.model_file import ModelFile
from engine.reading.fragments import Fragment

ANALYSIS = "fields"
METHOD = "mined-patterns"
# Raise this when tokens or elements change their meaning.
EXTRACTOR_VERSION = 1


@dataclass(frozen=True)
class Prediction:
    label: str
    confidence: float


@dataclass(frozen=True)
class FieldModel:
    labels: list[str]
    # The most relevant first.
    features: list[Feature]
    # Features by labels, and one intercept a label.
    weights: NDArray[np.float32]
    intercepts: NDArray[np.float32]
    training: dict[str, Any]
    scores: dict[str, Any] = field(default_factory=dict)

    def predict(self, fragments: Sequence[Fragment]) -> list[Prediction]:
        evidence = feature_matrix(self.features, fragments) @ self.weights + self.intercepts
        probabilities = softmax(evidence, axis=1)
        return [
            Prediction(self.labels[best], confidence)
            for best, confidence in zip(
                probabilities.argmax(axis=1), probabilities.max(axis=1).tolist(), strict=True
            )
        ]

    def explain(self, fragments: Sequence[Fragment], index: int) -> list[Reason]:
        """Why `predict` answers as it does for one of the fragments, the strongest reason first."""
        present = feature_matrix(self.features, fragments).tocsr()[[index]].indices
        second, best = (self.weights[present].sum(axis=0) + self.intercepts).argsort()[-2:]
        reasons = []
        for column in present:
            feature = self.features[column]
            written = as_regex(feature.pattern)
            text = fragments[neighbour_rows(fragments, feature.offset)[index]].text
            weight = float(self.weights[column, best] - self.weights[column, second])
            span = regex.search(written, text).span()
            reasons.append(Reason(feature.description, written, span, feature.offset, weight))
        return sorted(reasons, key=lambda reason: -reason.weight)

    def save(self, path: Path) -> None:
        ModelFile(
            ANALYSIS,
            METHOD,
            EXTRACTOR_VERSION,
            arrays={"weights": self.weights, "intercepts": self.intercepts},
            parameters={"labels": self.labels, "features": list(map(vars, self.features))},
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
            weights = file.arrays["weights"].reshape(len(features), len(labels))
            intercepts = file.arrays["intercepts"].reshape(len(labels))
        except (KeyError, TypeError, ValueError):
            raise InputError("This model file is damaged. Train the model again.") from None
        return cls(labels, features, weights, intercepts, file.training, file.scores)


def _feature_from(record: dict[str, Any]) -> Feature:
    pattern = tuple(Element(Kind(kind), value) for kind, value in record["pattern"])
    return replace(Feature(**record), pattern=pattern, redundant=tuple(record["redundant"]))
