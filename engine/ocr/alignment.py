"""Compares two normalised texts by edit distance: how many errors, and where."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import accumulate, count
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from engine.ocr.counts import Counts
from engine.ocr.text import characters, words

# With a hint, rapidfuzz searches a band about the diagonal and doubles it until the result is
# exact. Good OCR stays near the diagonal, so a book takes a second instead of many.
FIRST_BAND = 64


class Difference(NamedTuple):
    """A run of insertions, of deletions or of substitutions, as slices of the two texts."""

    truth_start: int
    truth_end: int
    output_start: int
    output_end: int


@dataclass(frozen=True)
class Comparison:
    counts: Counts
    differences: list[Difference]


def count_errors(truth: str, output: str) -> Counts:
    truth_chars, output_chars = _numbered(characters(truth), characters(output))
    truth_words, output_words = _numbered(words(truth), words(output))
    word_edits = Levenshtein.editops(truth_words, output_words, score_hint=FIRST_BAND)
    return Counts(
        truth_chars=len(truth_chars),
        char_errors=Levenshtein.distance(truth_chars, output_chars, score_hint=FIRST_BAND),
        truth_words=len(truth_words),
        word_errors=len(word_edits),
        correct_words=sum(block.size for block in word_edits.as_matching_blocks()),
    )


def find_differences(truth: str, output: str) -> list[Difference]:
    """One cheapest way from the truth to the output. No slice cuts a character."""
    truth_chars, output_chars = characters(truth), characters(output)
    truth_at = list(accumulate(map(len, truth_chars), initial=0))
    output_at = list(accumulate(map(len, output_chars), initial=0))
    steps = Levenshtein.opcodes(*_numbered(truth_chars, output_chars), score_hint=FIRST_BAND)
    return [
        Difference(
            truth_at[step.src_start],
            truth_at[step.src_end],
            output_at[step.dest_start],
            output_at[step.dest_end],
        )
        for step in steps
        if step.tag != "equal"
    ]


def compare(truth: str, output: str) -> Comparison:
    return Comparison(count_errors(truth, output), find_differences(truth, output))


def _numbered(truth: list[str], output: list[str]) -> tuple[list[int], list[int]]:
    """Equal units get equal numbers. rapidfuzz would compare strings by hash, and more slowly."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    return [numbers[unit] for unit in truth], [numbers[unit] for unit in output]
