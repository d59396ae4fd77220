"""Tries text against a model, and says why each line gets its label."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from engine.errors import InputError
from engine.fields.examples import Example
from engine.fields.reasons import Reason
from engine.text import fragments as reading
from webapp.fields.models import FieldModel, Fragment, for_engine

MOST_LINES = 30
MOST_CHARS = 3000
# The answer is worked out in the web process, over the line's whole document.
MOST_STORED_LINES = 5000
REASONS_FOR, REASONS_AGAINST = 5, 3


@dataclass(frozen=True)
class ShownReason:
    description: str
    regex: str
    offset: int
    # Towards the answer; against it if negative.
    weight: float
    evidence: Example | None


@dataclass(frozen=True)
class Answer:
    text: str
    label: str
    confidence: float
    reasons: list[ShownReason]


def try_text(model: FieldModel, text: str) -> list[Answer]:
    """The lines of the text count as one document, so each has its neighbours."""
    lines = [line.strip() for line in unicodedata.normalize("NFC", text).splitlines()]
    fragments = [reading.Fragment("", line) for line in lines if line]
    if not 0 < len(fragments) <= MOST_LINES or len(text) > MOST_CHARS:
        raise InputError(
            f"Give from 1 to {MOST_LINES} lines, of up to {MOST_CHARS:,} characters in all. "
            "For more, upload them as a set and apply the model to it."
        )
    return _answers(model, fragments, range(len(fragments)))


def try_line(model: FieldModel, line: Fragment) -> list[Answer]:
    """A stored line, with its own neighbours and its place on the page."""
    lines = line.document.fragments.all()
    if lines.count() > MOST_STORED_LINES:
        raise InputError("This document is too long to explain whole. Try a few of its lines.")
    return _answers(model, for_engine(lines), [lines.filter(pk__lt=line.pk).count()])


def _answers(
    record: FieldModel, fragments: Sequence[reading.Fragment], indexes: Sequence[int]
) -> list[Answer]:
    model = record.load()
    predictions = model.predict(fragments)
    return [
        Answer(
            fragments[index].text,
            predictions[index].label,
            predictions[index].confidence,
            [_shown(one, fragments, index) for one in _strongest(model.explain(fragments, index))],
        )
        for index in indexes
    ]


def _strongest(reasons: Sequence[Reason]) -> list[Reason]:
    ranked = sorted(reasons, key=lambda reason: -reason.weight)
    against = [reason for reason in ranked if reason.weight < 0][-REASONS_AGAINST:]
    return [reason for reason in ranked if reason.weight > 0][:REASONS_FOR] + against


def _shown(reason: Reason, fragments: Sequence[reading.Fragment], index: int) -> ShownReason:
    evidence = None
    if reason.span:
        (start, end), matched = reason.span, fragments[index + reason.offset]
        text = matched.text
        evidence = Example(matched.document, text[:start], text[start:end], text[end:])
    return ShownReason(reason.description, reason.regex, reason.offset, reason.weight, evidence)
