"""The method's parameters."""

from dataclasses import dataclass
from enum import StrEnum

MAX_PATTERN_TOKENS = 6
MAX_NEIGHBOURS = 3


class Selection(StrEnum):
    PER_LABEL = "per-label"
    PLAIN = "plain"


@dataclass(frozen=True)
class Settings:
    # The paper's k, counted in documents.
    min_support: int = 3
    max_tokens: int = 3
    # The paper's N: how many fragments before and after lend their patterns.
    neighbours: int = 2
    selection: str = Selection.PER_LABEL.value
