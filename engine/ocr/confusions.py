"""What was read as what, and where."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from engine.ocr.rules import Rules
from engine.ocr.text import on_one_line
from engine.ocr.units import aksharas
from engine.text.alignment import Difference

# A longer stretch is lost or misplaced text, and says nothing of how letters are read.
MAX_CHARACTERS = 3
CONTEXT_CODE_POINTS = 24


class Confusion(NamedTuple):
    """An empty truth is an insertion, and an empty output a deletion."""

    truth: str
    output: str


@dataclass(frozen=True)
class Place:
    """A confusion with the words around it: each side's text before, at and after."""

    truth: tuple[str, str, str]
    output: tuple[str, str, str]
    # Its place among the page's differences.
    index: int


def confusion_at(truth: str, output: str, difference: Difference, rules: Rules) -> Confusion:
    """The texts are as `rules` prepared them."""
    return Confusion(
        on_one_line(truth[difference.truth_start : difference.truth_end]),
        rules.shown(on_one_line(output[difference.output_start : difference.output_end])),
    )


def places_of(
    wanted: Confusion, truth: str, output: str, differences: Iterable[Difference], rules: Rules
) -> Iterator[Place]:
    for index, difference in enumerate(differences):
        if confusion_at(truth, output, difference, rules) == wanted:
            yield Place(
                _in_context(truth, difference.truth_start, difference.truth_end),
                _in_context(output, difference.output_start, difference.output_end),
                index,
            )


def _in_context(text: str, start: int, end: int) -> tuple[str, str, str]:
    before = aksharas(text[max(0, start - CONTEXT_CODE_POINTS) : start])
    after = aksharas(text[end : end + CONTEXT_CODE_POINTS])
    # The outermost akshara on each side may have been cut.
    before = before[1:] if start > CONTEXT_CODE_POINTS else before
    after = after[:-1] if end + CONTEXT_CODE_POINTS < len(text) else after
    return "".join(before), on_one_line(text[start:end]), "".join(after)
