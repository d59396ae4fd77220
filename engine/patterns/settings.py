"""The method's parameters."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import regex

from engine.errors import InputError

MAX_PATTERN_TOKENS = 6
MAX_NEIGHBOURS = 3


class Method(StrEnum):
    DEFAULT = "default"
    PAPER = "paper"


class Selection(StrEnum):
    PER_LABEL = "per-label"
    PLAIN = "plain"


class Level(StrEnum):
    """How far a word is generalised. Each gives a word at most one basic pattern."""

    LITERAL = "literal"
    WORD = "word"
    SHAPE = "shape"
    NUMBER_SHAPE = "number-shape"
    EXACT_SHAPE = "exact-shape"
    LETTERS = "letters"
    LENGTH = "length"
    ANY = "any"


LEVEL_NAMES = {
    Level.LITERAL: "The word as it is written",
    Level.WORD: "The word in any case",
    Level.SHAPE: "Its shape, such as a capitalised word",
    Level.NUMBER_SHAPE: "The exact shape of numbers, codes and initials",
    Level.EXACT_SHAPE: "The exact shape of every word",
    Level.LETTERS: "Its number of letters",
    Level.LENGTH: "Its rough length",
    Level.ANY: "Any word at all",
}


@dataclass(frozen=True)
class Settings:
    # The paper's k, counted in documents.
    min_support: int = 3
    max_tokens: int = 3
    # The paper's N: how many fragments before and after lend their patterns.
    neighbours: int = 2
    selection: str = Selection.PER_LABEL.value
    method: str = Method.DEFAULT.value
    # Characters that split tokens and are then ignored, as white space always is.
    separators: str = ""
    levels: Sequence[str] = (Level.WORD.value, Level.SHAPE.value, Level.NUMBER_SHAPE.value)
    # Keep only so many of the selected features, the most relevant. 0 keeps all.
    top_n: int = 0
    # Whether to replace complementary features of one label with their OR.
    fusion: bool = False
    # While mining, drop a pattern if neither it nor any longer one can be this relevant.
    prune_below: float = 0.0
    # A team's own fixed features, in the syntax of the `regex` module.
    own_regexes: Sequence[str] = ()

    def __post_init__(self) -> None:
        check_separators(self.separators)
        if not self.levels or not set(self.levels) <= set(Level):
            raise InputError(f"Choose one or more generalisation levels of: {', '.join(Level)}.")
        # JSON gives lists back, and the settings must still be equal.
        object.__setattr__(self, "levels", tuple(one.value for one in Level if one in self.levels))
        object.__setattr__(self, "own_regexes", tuple(self.own_regexes))


def check_separators(separators: str) -> None:
    if found := regex.search(r"[\p{Alphabetic}\p{M}\p{N}\u200c\u200d]", separators):
        raise InputError(
            f"“{found[0]}” is part of words, so it cannot be a separator. "
            "Give only punctuation and symbols; white space always separates."
        )
