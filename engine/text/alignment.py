"""Aligns two sequences of characters, aksharas or words by edit distance."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, count
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein, MatchingBlock

from engine.errors import InputError

# With a hint, rapidfuzz searches a band about the diagonal and doubles it until the result is
# exact. Good OCR stays near the diagonal.
FIRST_BAND = 64
# The time grows with the shorter side's length times the errors, so that is what is limited.
MAX_LENGTH_TIMES_ERRORS = 10**11
# A text longer than this is first aligned window by window.
LONGEST_PAGE = 20_000
# A wider window is tried where the last found nothing to hold on to, as after a lost page.
WINDOWS = (2048, 8192, 32_768)
# So many equal units in a row hardly ever lie off the cheapest way.
ANCHOR_LENGTH = 16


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
        return _errors_in(self.differences)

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
    return Alignment(truth, output, _cheapest(*_numbered(truth, output)))


def distance(truth: Sequence[str], output: Sequence[str], at_most: int) -> int:
    """The number of errors, or `at_most` if there are more."""
    return min(at_most, Levenshtein.distance(*_numbered(truth, output), score_cutoff=at_most))


def _cheapest(truth: Sequence, output: Sequence) -> list[Difference]:
    """A book's distance takes a quarter of the time of its alignment, and can prove a draft."""
    shorter, longer = sorted((len(truth), len(output)))
    allowed = MAX_LENGTH_TIMES_ERRORS // max(1, shorter)
    if longer <= min(allowed, LONGEST_PAGE):
        return _between(_matches(truth, output))
    draft = _by_windows(truth, output)
    drafted = _errors_in(draft)
    errors = Levenshtein.distance(truth, output, score_cutoff=min(drafted, allowed))
    if errors > allowed:
        raise InputError(
            f"This text and its output differ in more than {allowed:,} places, too many to align "
            "at this length. Check that they belong together, or split them by page."
        )
    return draft if drafted == errors else _between(_matches(truth, output, band=errors))


def _by_windows(truth: Sequence, output: Sequence) -> list[Difference]:
    """A way from the truth to the output that is quick to find, and usually a cheapest."""
    differences: list[Difference] = []
    truth_at = output_at = 0
    while True:
        for width in WINDOWS:
            if min(len(truth) - truth_at, len(output) - output_at) <= width:
                rest = _matches(truth[truth_at:], output[output_at:])
                return differences + _between(rest, truth_at, output_at)
            window = truth[truth_at : truth_at + width], output[output_at : output_at + width]
            if matches := _up_to_anchor(_matches(*window), width):
                break
        else:
            return [*differences, Difference(truth_at, len(truth), output_at, len(output))]
        differences += _between(matches, truth_at, output_at)
        anchor = matches[-1]
        truth_at, output_at = truth_at + anchor.a + anchor.size, output_at + anchor.b + anchor.size


def _up_to_anchor(matches: list[MatchingBlock], width: int) -> list[MatchingBlock]:
    """As far as a long match in the window's second half, or none if there is no such match."""
    for place, (truth_start, output_start, size) in reversed(list(enumerate(matches))):
        start = max(truth_start, output_start)
        # Towards its end, the way is bent to reach the window's corner.
        if size >= ANCHOR_LENGTH and start + size >= width / 2 and start < width * 7 / 8:
            return matches[: place + 1]
    return []


def _matches(truth: Sequence, output: Sequence, band: int = FIRST_BAND) -> list[MatchingBlock]:
    """The last is empty, and stands at the end of both sides."""
    return Levenshtein.editops(truth, output, score_hint=band).as_matching_blocks()


def _between(
    matches: list[MatchingBlock], truth_offset: int = 0, output_offset: int = 0
) -> list[Difference]:
    differences = []
    truth_at, output_at = truth_offset, output_offset
    for match in matches:
        truth_start, output_start = truth_offset + match.a, output_offset + match.b
        if (truth_start, output_start) != (truth_at, output_at):
            differences.append(Difference(truth_at, truth_start, output_at, output_start))
        truth_at, output_at = truth_start + match.size, output_start + match.size
    return differences


def _errors_in(differences: list[Difference]) -> int:
    return sum(max(b - a, d - c) for a, b, c, d in differences)


def _numbered(truth: Sequence[str], output: Sequence[str]) -> tuple[Sequence, Sequence]:
    """Equal units get equal numbers. rapidfuzz would compare strings by hash, and more slowly."""
    if isinstance(truth, str) and isinstance(output, str):
        return truth, output
    numbers: dict[str, int] = defaultdict(count().__next__)
    return list(map(numbers.__getitem__, truth)), list(map(numbers.__getitem__, output))
