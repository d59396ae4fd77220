"""What a genre model says of a document."""

from dataclasses import dataclass, field
from typing import Literal

from engine.genre.vocabulary import GENRES

# Probabilities are calibrated, so groups at least this likely are seldom wrong.
SURE_OF_GROUP = 0.9


@dataclass(frozen=True)
class Reason:
    kind: Literal["word", "trait"]
    text: str
    # How much it adds to the log-odds of the answer, against the average genre.
    weight: float


@dataclass(frozen=True)
class Prediction:
    genre: str
    confidence: float
    needs_review: bool
    # Every genre's probability, the likeliest first.
    scores: dict[str, float]
    # Each usable view's own probabilities. With none, the genres tie and `genre` means nothing.
    views: dict[str, dict[str, float]]
    note: str
    model: str
    # The name of the genre's group if the model is sure of that much, else "".
    group: str = ""
    group_confidence: float = 0.0
    # The weightiest first.
    reasons: list[Reason] = field(default_factory=list)


def group_confidence(genre: str, scores: dict[str, float]) -> float:
    """The probability of the genre's group. A library's own genre has no group."""
    if genre not in GENRES:
        return 0.0
    kin = (slug for slug, other in GENRES.items() if other.group == GENRES[genre].group)
    return min(sum(scores.get(slug, 0) for slug in kin), 1.0)
