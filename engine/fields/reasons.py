"""Why a model gives a fragment its label."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Reason:
    description: str
    # Empty unless the reason is a pattern.
    regex: str
    # Where it matched, in the text of the fragment that `offset` points to.
    span: tuple[int, int] | None
    # 0 is the fragment itself, -1 the one before it in its document.
    offset: int
    # Log-odds for the answer over the runner-up. Negative if it speaks against the answer.
    weight: float
