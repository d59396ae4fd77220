"""Scores a page's regions, and picks one box for each table."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine.geometry import Box
from engine.learning.network import Network
from engine.learning.trees import Trees
from engine.pages.findings import Candidate
from engine.pages.tables.boxes import areas, shared_areas
from engine.pages.tables.features import Regions
from engine.pages.tables.scoring import (
    OUTLINE,
    LinearBlend,
    chance,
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
# No threshold is lower, so a further box that is less likely would never be shown.
LEAST_FURTHER = 0.05
# Chances near 1 hardly differ, so in the choice of an outline the odds count too, to this power.
LEAD = 0.02
# Two boxes are of one table if they share this much of the smaller.
SAME_TABLE = 0.3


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
        best = log_odds.argmax()
        evidence = features.measures[best, [features.names.index(name) for name in EVIDENCE]]
        outlined = sorted(
            self._outlined(features, log_odds), key=lambda one: (one[0].y0, one[0].x0)
        )
        return Candidate(
            float(chance(log_odds)[best]),
            tuple(box for box, _ in outlined),
            (float(log_odds[best]) / 4, *evidence.tolist()),
            tuple(confidence for _, confidence in outlined),
        )

    def _outlined(self, regions: Regions, log_odds: np.ndarray) -> list[tuple[Box, float]]:
        """The likeliest region left gives its chance to the best outline of those on its place."""
        chances = chance(log_odds)
        is_open = chances >= min(LEAST_FURTHER, chances.max())
        sizes = areas(regions.boxes)
        fits = chances * np.exp(LEAD * log_odds)
        if is_open.sum() > 1:
            fits[is_open] *= wholeness(self.outline, regions.measures[is_open], sizes[is_open])
        smaller = np.minimum.outer(sizes, sizes)
        clashes = shared_areas(regions.boxes, regions.boxes) >= SAME_TABLE * smaller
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
