"""What is found on a page, and what a detector learns from."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Generic, TypeVar

from engine.geometry import Box

Measured = TypeVar("Measured")

# Labelled sets are rich in notes and tables; of a library's pages, about this share has them.
USUAL_SHARE = 0.1


class Kind(StrEnum):
    FOOTNOTE = "footnote"
    TABLE = "table"


@dataclass(frozen=True)
class Candidate:
    """What a detector says of one page."""

    # The chance that the page has this kind of region.
    confidence: float = 0.0
    # Where they are if it has; given however low the confidence.
    boxes: tuple[Box, ...] = ()
    # A few measures on comparable scales, from which a library's own model can learn.
    evidence: tuple[float, ...] = ()


@dataclass(frozen=True)
class Finding:
    candidates: Mapping[Kind, Candidate]

    def __getitem__(self, kind: Kind) -> Candidate:
        return self.candidates[kind]

    def as_record(self) -> dict[str, Any]:
        """Rounded, since a site stores one for every page."""
        return {
            kind.value: {
                "confidence": round(float(candidate.confidence), 4),
                "boxes": [[round(float(edge), 4) for edge in box] for box in candidate.boxes],
                "evidence": [round(float(value), 3) for value in candidate.evidence],
            }
            for kind, candidate in self.candidates.items()
        }

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Finding":
        return cls(
            {
                Kind(kind): Candidate(
                    stored["confidence"],
                    tuple(Box(*box) for box in stored["boxes"]),
                    tuple(stored["evidence"]),
                )
                for kind, stored in record.items()
            }
        )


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
