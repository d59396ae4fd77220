"""Aligns two sequences of characters, aksharas or words by edit distance."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, count, pairwise
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from engine.errors import InputError

# With a hint, rapidfuzz searches a band about the diagonal and doubles it until the result is
# exact. Good OCR stays near the diagonal, so a book takes a second instead of many.
FIRST_BAND = 64
# The time grows with the shorter side's length times the errors, so that is what is limited.
MAX_LENGTH_TIMES_ERRORS = 10**11
ESTIMATE_PARTS = 32


class Difference(NamedTuple):
    """A stretch of adjacent errors, as a slice of each side. One of them may be empty."""

    truth_start: int
    truth_end: int
    output_start: int
    output_end: int

    @property
    def truth_length(self) -> int:
        return self.truth_end - self.truth_start

    @property
    def output_length(self) -> int:
        return self.output_end - self.output_start


@dataclass(frozen=True)
class Alignment:
    """One cheapest way from the truth to the output.

    No such way has an insertion beside a deletion, so a difference's two lengths say how many
    errors of each kind it holds.
    """

    truth: Sequence[str]
    output: Sequence[str]
    # Counted in the units that were aligned.
    differences: list[Difference]

    @property
    def errors(self) -> int:
        return sum(max(d.truth_length, d.output_length) for d in self.differences)

    @property
    def substitutions(self) -> int:
        return sum(min(d.truth_length, d.output_length) for d in self.differences)

    def misread(self) -> list[str]:
        """The truth's units that were deleted or substituted."""
        return [unit for start, end, _, _ in self.differences for unit in self.truth[start:end]]

    def text_differences(self) -> list[Difference]:
        """The differences in code points of the joined units."""
        if isinstance(self.truth, str) and isinstance(self.output, str):
            return list(self.differences)
        truth_at = list(accumulate(map(len, self.truth), initial=0))
        output_at = list(accumulate(map(len, self.output), initial=0))
        return [
            Difference(truth_at[a], truth_at[b], output_at[c], output_at[d])
            for a, b, c, d in self.differences
        ]


def align(truth: Sequence[str], output: Sequence[str]) -> Alignment:
    """Raises InputError for long texts that differ too much to be aligned in good time."""
    sides = _numbered(truth, output)
    edits = Levenshtein.editops(*sides, score_hint=_first_band(*sides))
    differences = []
    truth_at = output_at = 0
    # The last block is empty and stands at the end of both sides.
    for truth_start, output_start, size in edits.as_matching_blocks():
        if (truth_start, output_start) != (truth_at, output_at):
            differences.append(Difference(truth_at, truth_start, output_at, output_start))
        truth_at, output_at = truth_start + size, output_start + size
    return Alignment(truth, output, differences)


def distance(truth: Sequence[str], output: Sequence[str], at_most: int) -> int:
    """The number of errors, or `at_most` if there are more."""
    return min(at_most, Levenshtein.distance(*_numbered(truth, output), score_cutoff=at_most))


def _first_band(truth: Sequence, output: Sequence) -> int:
    """For a book, a band that holds all the errors: finding it shows whether they are too many."""
    shorter, longer = sorted((len(truth), len(output)))
    allowed = MAX_LENGTH_TIMES_ERRORS // max(1, shorter)
    if longer <= allowed:
        return FIRST_BAND
    errors = _errors_by_parts(truth, output)
    if errors > allowed:
        errors = Levenshtein.distance(truth, output, score_cutoff=allowed)
    if errors > allowed:
        raise InputError(
            f"This text and its output differ in more than {allowed:,} places, too many to align "
            "at this length. Check that they belong together, or split them by page."
        )
    return errors


def _errors_by_parts(truth: Sequence, output: Sequence) -> int:
    """Never fewer than the errors, and far quicker to find."""
    pairs = zip(_parts(truth), _parts(output), strict=True)
    return sum(Levenshtein.distance(*pair, score_hint=FIRST_BAND) for pair in pairs)


def _parts(units: Sequence) -> list[Sequence]:
    cuts = (len(units) * part // ESTIMATE_PARTS for part in range(ESTIMATE_PARTS + 1))
    return [units[start:end] for start, end in pairwise(cuts)]


def _numbered(truth: Sequence[str], output: Sequence[str]) -> tuple[Sequence, Sequence]:
    """Equal units get equal numbers. rapidfuzz would compare strings by hash, and more slowly."""
    if isinstance(truth, str) and isinstance(output, str):
        return truth, output
    numbers: dict[str, int] = defaultdict(count().__next__)
    return list(map(numbers.__getitem__, truth)), list(map(numbers.__getitem__, output))
