"""What a genre model says of a document."""

from dataclasses import dataclass, field
from typing import Literal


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
