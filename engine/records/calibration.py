"""Turns a title's share of the votes, which is far too modest, into its chance of being right."""

import math
from dataclasses import dataclass

# No title of another genre has been checked, so there the share itself stands.
MEASURED_GENRES = frozenset(
    {"academic-book", "fiction", "other-book", "thesis", "technical-report"}
    | {"scientific-article", "other-research-article"}
)


@dataclass(frozen=True)
class Calibration:
    slope: float
    intercept: float

    def confidence(self, share: float, genre: str | None) -> float:
        if genre not in MEASURED_GENRES:
            return share
        return 1 / (1 + math.exp(-self.slope * share - self.intercept))
