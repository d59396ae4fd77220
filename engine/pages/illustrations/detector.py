"""Scores a page's regions, and picks one box for each illustration."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine.learning.blend import Blend
from engine.learning.network import chance_of
from engine.learning.trees import Trees
from engine.pages.findings import Candidate
from engine.pages.illustrations.features import Regions
from engine.pages.outlining import contenders, outline

# Of the best region, after the page's log odds. A library that counts its printers' ornaments
# or its logos as illustrations, or its charts as none, can teach that from these.
EVIDENCE = (
    *("area", "shape", "top", "off_centre", "margin", "mirrored", "low_corners"),
    *("darkness", "tones", "tints", "curves", "slant", "level", "words"),
    *("prose_over", "prose_under", "words_right", "figure_caption"),
)


@dataclass(frozen=True)
class Detector:
    scorer: Blend
    # How well a region outlines an illustration, rather than a part of it or more than it.
    outline: Trees
    # The slope and intercept that turn a region's score into log odds.
    calibration: np.ndarray
    threshold: float

    def find(self, features: Regions) -> Candidate:
        if not features:
            return Candidate()
        slope, intercept = self.calibration
        log_odds = slope * self.scorer.predict(features.measures) + intercept
        chances, best = chance_of(log_odds), log_odds.argmax()
        outlined = outline(features.boxes, chances, self._fits(features, chances))
        return Candidate(
            float(chances[best]),
            tuple(box for box, _ in outlined),
            (float(log_odds[best]) / 4, *(float(features[name][best]) for name in EVIDENCE)),
            tuple(chance for _, chance in outlined),
        )

    def _fits(self, regions: Regions, chances: np.ndarray) -> np.ndarray:
        fits, is_open = chances.copy(), contenders(chances)
        if is_open.sum() > 1:
            fits[is_open] *= self.outline.predict(regions.measures[is_open]) ** 2
        return fits

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {
            **self.scorer.to_arrays(),
            **self.outline.to_arrays("outline_"),
            "decision": np.r_[self.calibration, self.threshold],
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Detector":
        outline = Trees.from_arrays(arrays, "outline_")
        decision = arrays["decision"]
        return cls(Blend.from_arrays(arrays), outline, decision[:2], float(decision[2]))
