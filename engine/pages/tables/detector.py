"""Scores a page's regions, and picks one box for each table."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine.geometry import Box
from engine.learning.trees import Trees
from engine.pages.findings import Candidate
from engine.pages.tables.boxes import areas, shared_areas
from engine.pages.tables.features import Regions
from engine.pages.tables.scoring import Scorer

# Of the best region, after the page's log odds.
EVIDENCE = (
    "rows",
    "columns",
    "cells_a_row",
    "divided_rows",
    "aligned_inner",
    "fill",
    "usual_cell",
    "first_column",
    "last_column",
    "figures",
    "long_rules",
    "upright_rules",
    "ink_to_type",
    "share_of_type",
    "prose_elsewhere",
)
# A further table on the page needs this share of the best one's score.
FURTHER_TABLE = 0.4
# Two boxes are of one table if they share this much of the smaller.
SAME_TABLE = 0.3


@dataclass(frozen=True)
class Detector:
    scorer: Scorer
    # The chance that a region on a table outlines it, rather than a part of it or more than it.
    outline: Trees
    # The slope and intercept that turn the best region's score into the page's log odds.
    calibration: np.ndarray
    threshold: float

    def find(self, features: Regions) -> Candidate:
        if not features:
            return Candidate(evidence=(-2.0,) + (0.0,) * len(EVIDENCE))
        scores = self.scorer.log_odds(features.measures)
        log_odds = self.calibration @ (scores.max(), 1)
        best = features.measures[scores.argmax(), [features.names.index(n) for n in EVIDENCE]]
        return Candidate(
            float(_chance(log_odds)),
            self._boxes(features, _chance(scores)),
            (float(log_odds) / 4, *best.tolist()),
        )

    def _boxes(self, regions: Regions, scores: np.ndarray) -> tuple[Box, ...]:
        likely = np.flatnonzero(scores >= FURTHER_TABLE * scores.max())
        if len(likely) > 1:
            fits = self.outline.predict(regions.measures[likely]) * scores[likely]
            likely = likely[np.argsort(-fits, kind="stable")]
        boxes = regions.boxes[likely]
        clash = shared_areas(boxes, boxes) > SAME_TABLE * np.minimum.outer(*[areas(boxes)] * 2)
        chosen: list[int] = []
        for index in range(len(boxes)):
            if not clash[index, chosen].any():
                chosen.append(index)
        return tuple(sorted((Box(*box) for box in boxes[chosen].tolist()), key=lambda box: box.y0))

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {
            **self.scorer.to_arrays(),
            **self.outline.to_arrays("outline_"),
            "calibration": self.calibration,
            "threshold": np.array(self.threshold),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Detector":
        return cls(
            Scorer.from_arrays(arrays),
            Trees.from_arrays(arrays, "outline_"),
            arrays["calibration"],
            float(arrays["threshold"]),
        )


def _chance(log_odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-log_odds))
