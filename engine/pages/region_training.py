"""What the training of tables and that of illustrations share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from engine.pages.findings import Example
from engine.pages.tables.boxes import areas, overlaps, shared_areas


@dataclass(frozen=True)
class RegionRows:
    """Regions, with how each lies on its page's true boxes."""

    # A region within a true box is a hit from this overlap on.
    LEAST_PART: ClassVar[float]
    # One with less than this share inside them is clear of them.
    MOST_ASTRAY: ClassVar[float]

    page: np.ndarray
    measures: np.ndarray
    share_inside: np.ndarray
    overlap: np.ndarray
    weight: np.ndarray

    @staticmethod
    def forms(regions: Any) -> Sequence[np.ndarray]:
        """The measures with which a page teaches."""
        raise NotImplementedError

    @classmethod
    def of(cls, pages: Sequence[Example], weights: Iterable[float]) -> Self:
        parts = []
        for place, (page, worth) in enumerate(zip(pages, weights, strict=True)):
            if not page.features:
                continue
            boxes, true = page.features.boxes, np.array(page.boxes).reshape(-1, 4)
            share = shared_areas(boxes, true).sum(axis=1) / areas(boxes)
            overlap = overlaps(boxes, true).max(axis=1, initial=0)
            forms = cls.forms(page.features)
            weight = np.full(len(boxes), worth * len(boxes) ** -0.5 / len(forms))
            parts += [(np.full(len(boxes), place), form, share, overlap, weight) for form in forms]
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def __getitem__(self, chosen: np.ndarray) -> Self:
        return type(self)(*(column[chosen] for column in vars(self).values()))

    @property
    def is_hit(self) -> np.ndarray:
        return (self.overlap > 0.5) | (self.share_inside > 0.7) & (self.overlap > self.LEAST_PART)

    @property
    def is_clear(self) -> np.ndarray:
        """Scraps of a true box, and regions that straddle its edge, teach nothing either way."""
        return self.is_hit | (self.share_inside < self.MOST_ASTRAY)


def steady_threshold(
    confidences: np.ndarray, truth: np.ndarray, thresholds: np.ndarray, slack: float
) -> float:
    """The middle of those whose F1 is within `slack` of the best: steadier than the best itself."""
    flagged = confidences >= thresholds[:, None]
    f1 = 2 * (flagged & truth).sum(axis=1) / (flagged.sum(axis=1) + truth.sum())
    return round(float(thresholds[f1 >= f1.max() - slack].mean()), 2)
