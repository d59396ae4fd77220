"""Scores a page's blocks, and makes a confidence and boxes of the best."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine.geometry import Box
from engine.learning.blend import Blend
from engine.learning.network import chance_of
from engine.pages.findings import Candidate
from engine.pages.footnotes.features import Features

# The best block's measures that a library's own model may use, each with its usual spread.
EVIDENCE = {
    "type_size": 0.15,
    "type_step": 0.15,
    "first_size": 0.15,
    "space": 0.5,
    "pitch": 0.2,
    "rule_length": 0.4,
    "first_indent": 0.2,
    "first_length": 0.4,
    "fill": 0.1,
    "widest_space": 0.15,
    "opening_lift": 0.4,
    "raised_marks_above": 1,
    "depth": 0.3,
    "bottom": 0.2,
    "lines": 1,
    "lines_after": 1,
    "full_lines_above": 0.4,
    "first_marker_matches": 0.5,
}
# A library may lower its threshold, so doubtful boxes are kept too.
LEAST_OUTLINED = 0.2


@dataclass(frozen=True)
class Detector:
    scorer: Blend
    # Turn a block's score into the log odds that its page has notes.
    slope: float
    intercept: float
    threshold: float

    def find(self, features: Features) -> Candidate:
        if not features:
            return Candidate(evidence=(0.0,) * len(EVIDENCE))
        # An older model learned from fewer measures.
        known = features.values[:, : len(self.scorer.network.mean)]
        chances = chance_of(self.slope * self.scorer.predict(known) + self.intercept)
        outlined = _outlined(features, chances)
        best = max(outlined, key=chances.__getitem__)
        return Candidate(
            float(chances[best]),
            tuple(Box(*features.boxes[block].tolist()) for block in outlined),
            tuple(float(features[name][best]) / spread for name, spread in EVIDENCE.items()),
            tuple(chances[outlined].tolist()),
        )

    def to_arrays(self) -> dict[str, np.ndarray]:
        decision = np.array([self.slope, self.intercept, self.threshold])
        return self.scorer.to_arrays() | {"decision": decision}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Detector":
        return cls(Blend.from_arrays(arrays), *arrays["decision"].tolist())


def _outlined(features: Features, chances: np.ndarray) -> list[int]:
    """The best block, and the best of each column beside it, from left to right."""
    left, _, right, _ = features.boxes.T
    best, *others = np.argsort(-chances, kind="stable").tolist()
    chosen = [best]
    for block in (block for block in others if chances[block] >= LEAST_OUTLINED):
        shared = np.minimum(right[chosen], right[block]) - np.maximum(left[chosen], left[block])
        is_beside = (shared < 0.2 * (right[block] - left[block])).all()
        if is_beside and features.columns[block] not in features.columns[chosen]:
            chosen.append(block)
    return sorted(chosen, key=left.__getitem__)
