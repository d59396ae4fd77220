"""What a line's wording says that it is, from mined patterns alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.patterns.matches import find
from engine.patterns.patterns import Pattern
from engine.records.front import WORD, Front

ROLES = ("title", "author", "institution", "degree", "prose", "other")


@dataclass(frozen=True)
class Wording:
    """A logistic regression on patterns, whose literals are all among `common_words`."""

    patterns: list[Pattern]
    # Patterns by roles, and one for each role.
    weights: NDArray[np.float32]
    intercepts: NDArray[np.float32]
    common_words: frozenset[str]

    def roles(self, texts: Sequence[str]) -> NDArray[np.float64]:
        """Probabilities: texts by ROLES."""
        scores = find(self.patterns, texts) @ self.weights.astype(float) + self.intercepts
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def commonness(self, text: str, front: Front) -> list[float]:
        """The shares of words that are common in general, here, and either. Names are neither."""
        words = WORD.findall(text.lower())
        general = [word in self.common_words for word in words]
        here = [word in front.small_words for word in words]
        either = list(map(max, general, here))
        return [sum(flags) / max(1, len(words)) for flags in (general, here, either)]
