"""Scores a page's regions, and picks one box for each table."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine.learning.network import Network, chance_of
from engine.learning.trees import Trees
from engine.pages.findings import Candidate
from engine.pages.outlining import contenders, outline
from engine.pages.tables.boxes import areas
from engine.pages.tables.features import Regions
from engine.pages.tables.scoring import (
    OUTLINE,
    LinearBlend,
    read_outline,
    read_scorer,
    score,
    wholeness,
)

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
# Chances near 1 hardly differ, so in the choice of an outline the odds count too, to this power.
LEAD = 0.02


@dataclass(frozen=True)
class Detector:
    scorer: Network | LinearBlend
    # The chance that a region on a table outlines it, rather than a part of it or more than it.
    outline: Network | Trees
    # The slope and intercept that turn a region's score into log odds.
    calibration: np.ndarray
    threshold: float

    def find(self, features: Regions) -> Candidate:
        if not features:
            return Candidate(evidence=(-2.0,) + (0.0,) * len(EVIDENCE))
        slope, intercept = self.calibration
        log_odds = slope * score(self.scorer, features.measures) + intercept
        chances, best = chance_of(log_odds), log_odds.argmax()
        evidence = features.measures[best, [features.names.index(name) for name in EVIDENCE]]
        outlined = outline(features.boxes, chances, self._fits(features, chances, log_odds))
        return Candidate(
            float(chances[best]),
            tuple(box for box, _ in outlined),
            (float(log_odds[best]) / 4, *evidence.tolist()),
            tuple(confidence for _, confidence in outlined),
        )

    def _fits(self, regions: Regions, chances: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
        fits, is_open = chances * np.exp(LEAD * log_odds), contenders(chances)
        if is_open.sum() > 1:
            sizes = areas(regions.boxes[is_open])
            fits[is_open] *= wholeness(self.outline, regions.measures[is_open], sizes)
        return fits

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {
            **self.scorer.to_arrays(),
            **{OUTLINE + name: array for name, array in self.outline.to_arrays().items()},
            "calibration": self.calibration,
            "threshold": np.array(self.threshold),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Detector":
        return cls(
            read_scorer(arrays),
            read_outline(arrays),
            arrays["calibration"],
            float(arrays["threshold"]),
        )
