"""What a line's wording says that it is, from mined patterns alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import regex
from numpy.typing import NDArray

from engine.patterns.matches import find
from engine.patterns.patterns import Pattern
from engine.records.front import WORD, Front

ROLES = ("title", "author", "institution", "degree", "prose", "other")
CASELESS_WORD = regex.compile(r"\p{Lo}[\p{Lo}\p{Lm}\p{M}\u200c\u200d]*")
# In characters and words. A longer line is prose, and one of so few words may be a name.
LONGEST_HEADING, NAME_WORDS = 60, 2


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
        scores = (
            find(self.patterns, list(map(in_latin_shapes, texts))) @ self.weights.astype(float)
            + self.intercepts
        )
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def commonness(self, text: str, front: Front) -> list[float]:
        """The shares of words that are common in general, here, and either. Names are neither."""
        words = WORD.findall(in_latin_shapes(text).lower())
        general = [word in self.common_words for word in words]
        here = [word in front.small_words for word in words]
        either = list(map(max, general, here))
        return [sum(flags) / max(1, len(words)) for flags in (general, here, either)]


def in_latin_shapes(text: str) -> str:
    """The wording was learned from capitals, so words that can have none are given stand-ins."""
    count = len(CASELESS_WORD.findall(text))
    if not count:
        return text
    if len(text) > LONGEST_HEADING:
        return CASELESS_WORD.sub("study", text)
    return CASELESS_WORD.sub("Xavier" if count <= NAME_WORDS and " " in text else "Study", text)
