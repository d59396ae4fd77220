"""Scores a page's regions, and picks one box for each illustration."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine.geometry import Box
from engine.learning.blend import Blend
from engine.learning.trees import Trees
from engine.pages.findings import Candidate
from engine.pages.illustrations.features import Regions
from engine.pages.tables.boxes import areas, shared_areas

# Of the best region, after the page's log odds. A library that counts its printers' ornaments
# or its logos as illustrations, or its charts as none, can teach that from these.
EVIDENCE = (
    *("area", "shape", "top", "off_centre", "margin", "mirrored", "low_corners"),
    *("darkness", "tones", "tints", "curves", "slant", "level", "words"),
    *("prose_over", "prose_under", "words_right", "figure_caption"),
)
# No threshold is lower, so a further box that is less likely would never be shown.
LEAST_FURTHER = 0.05
# Two boxes are of one illustration if they share this much of the smaller.
SAME_PICTURE = 0.3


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
        chances, best = (1 + np.tanh(log_odds / 2)) / 2, log_odds.argmax()
        outlined = sorted(self._outlined(features, chances), key=lambda one: (one[0].y0, one[0].x0))
        return Candidate(
            float(chances[best]),
            tuple(box for box, _ in outlined),
            (float(log_odds[best]) / 4, *(float(features[name][best]) for name in EVIDENCE)),
            tuple(chance for _, chance in outlined),
        )

    def _outlined(self, regions: Regions, chances: np.ndarray) -> list[tuple[Box, float]]:
        """The likeliest region left gives its chance to the best outline of those on its place."""
        is_open = chances >= min(LEAST_FURTHER, chances.max())
        fits = chances.copy()
        if is_open.sum() > 1:
            fits[is_open] *= self.outline.predict(regions.measures[is_open]) ** 2
        sizes = areas(regions.boxes)
        smaller = np.minimum.outer(sizes, sizes)
        clashes = shared_areas(regions.boxes, regions.boxes) >= SAME_PICTURE * smaller
        outlined = []
        for likeliest in np.argsort(-chances, kind="stable"):
            if is_open[likeliest]:
                chosen = np.where(is_open & clashes[likeliest], fits, -1).argmax()
                outlined.append((Box(*regions.boxes[chosen].tolist()), float(chances[likeliest])))
                is_open &= ~clashes[chosen]
        return outlined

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
