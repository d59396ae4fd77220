"""What is found on a page, and what a detector learns from."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Generic, TypeVar

from engine.geometry import Box

Measured = TypeVar("Measured")

# Labelled sets are rich in notes and tables; of a library's pages, about this share has them.
USUAL_SHARE = 0.1
# Records keep four decimals, so a confidence of 0 or 1 stands for one this near to it.
LEAST_CHANCE = 0.00005

# Sites store the shipped model's findings, so a release that changes either the measures or
# that model raises this.
EXTRACTOR_VERSION = 6


class Kind(StrEnum):
    FOOTNOTE = "footnote"
    TABLE = "table"
    ILLUSTRATION = "illustration"


# Every model and every PAGE-XML file speaks of these. Older ones know no others.
FIRST_KINDS = (Kind.FOOTNOTE, Kind.TABLE)
# The kinds that a page has, each with its boxes and their confidences.
Regions = dict[Kind, list[tuple[Box, float]]]


@dataclass(frozen=True)
class Candidate:
    """What a detector says of one page."""

    # The chance that the page has this kind of region.
    confidence: float = 0.0
    # Where they are if it has; given however low the confidence.
    boxes: tuple[Box, ...] = ()
    # A few measures on comparable scales, from which a library's own model can learn.
    evidence: tuple[float, ...] = ()
    # For each of `boxes`, the chance that it is such a region, on the scale of `confidence`, which
    # the likeliest equals. Empty in the records of 0.1.0.
    box_confidences: tuple[float, ...] = ()

    def outlined(self, threshold: float) -> list[tuple[Box, float]]:
        """If the page has this kind: its likeliest box, and the others that reach the threshold."""
        chances = self.box_confidences or (self.confidence,) * len(self.boxes)
        least = min(threshold, max(chances, default=0))
        return [pair for pair in zip(self.boxes, chances, strict=True) if pair[1] >= least]

    def corrected_to(self, confidence: float) -> "Candidate":
        """Each box's odds change by as much as the page's."""
        if confidence == self.confidence:
            return self
        factor = _odds(confidence) / _odds(self.confidence)
        odds = (factor * _odds(chance) for chance in self.box_confidences)
        chances = tuple(min(round(one / (1 + one), 4), confidence) for one in odds)
        return replace(self, confidence=confidence, box_confidences=chances)


@dataclass(frozen=True)
class Finding:
    candidates: Mapping[Kind, Candidate]
    # The degrees by which to turn the page clockwise, for its text to stand upright. Boxes are on
    # the page as it is shown, whatever this is.
    turn: int = 0

    def __getitem__(self, kind: Kind) -> Candidate:
        """A model or a record may be older than a kind, and then says nothing of it."""
        return self.candidates.get(kind, Candidate())

    def as_record(self) -> dict[str, Any]:
        """Rounded, since a site stores one for every page."""
        record: dict[str, Any] = {
            kind.value: {
                "confidence": round(float(candidate.confidence), 4),
                "boxes": [[round(float(edge), 4) for edge in box] for box in candidate.boxes],
                "evidence": [round(float(value), 3) for value in candidate.evidence],
                "box_confidences": [round(float(one), 4) for one in candidate.box_confidences],
            }
            for kind, candidate in self.candidates.items()
        }
        return record | {"turn": self.turn} if self.turn else record

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Finding":
        candidates = {
            kind: Candidate(
                stored["confidence"],
                tuple(Box(*box) for box in stored["boxes"]),
                tuple(stored["evidence"]),
                tuple(stored.get("box_confidences", ())),
            )
            for kind in Kind
            if (stored := record.get(kind))
        }
        return cls(candidates, record.get("turn", 0))


@dataclass(frozen=True)
class Example(Generic[Measured]):
    """A labelled page, for the detector of one kind."""

    features: Measured
    # May be empty on a positive page, if nobody has drawn them.
    boxes: tuple[Box, ...]
    is_positive: bool
    book: str


def usual_precision(recall: float, false_alarms: float) -> float:
    """The precision to expect on a library's shelves."""
    hits = USUAL_SHARE * recall
    return hits / (hits + (1 - USUAL_SHARE) * false_alarms) if hits else 0.0


def _odds(chance: float) -> float:
    chance = min(max(chance, LEAST_CHANCE), 1 - LEAST_CHANCE)
    return chance / (1 - chance)
