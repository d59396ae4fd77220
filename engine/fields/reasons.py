"""Why a model gives a fragment its label."""

from dataclasses import dataclass

from engine.fields.cues.families import FAMILIES
from engine.fields.cues.scopes import SCOPES
from engine.fields.cues.vocabulary import Block
from engine.patterns.features import Feature
from engine.patterns.own_regexes import first_span
from engine.patterns.patterns import as_regex

PIECES_SHOWN = 3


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


def pattern_reason(feature: Feature, text: str, weight: float) -> Reason:
    source = as_regex(feature.pattern)
    return Reason(feature.description, source, first_span(source, text), feature.offset, weight)


def cue_reasons(block: Block, weights: dict[str, float], texts: dict[int, str]) -> list[Reason]:
    """`weights` has the block's values that are present, and `texts` is by offset."""
    family, scope = block[0], SCOPES[block[1]]
    if family == "pieces" and weights:
        # Dozens of overlapping pieces would bury the other reasons, so they count as one.
        total = sum(weights.values())
        telling = sorted(weights, key=lambda piece: -weights[piece] * total)[:PIECES_SHOWN]
        weights = {"”, “".join(dict.fromkeys(map(str.strip, telling))): total}
    reasons = []
    for value, weight in weights.items():
        source, span = FAMILIES[family].as_regex(value), None
        if source and scope.offset is not None:
            span = first_span(source, texts[scope.offset])
        description = f"{scope.subject} {FAMILIES[family].wording.format(value)}"
        reasons.append(Reason(description, source, span, scope.offset or 0, weight))
    return reasons
