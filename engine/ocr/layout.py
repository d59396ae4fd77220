"""Layout retention: what became of the truth's text regions in the output."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence

from engine.geometry import Box
from engine.ocr.counts import Counts

# Two regions correspond when this share of the smaller lies within the other.
LEAST_OVERLAP = 0.5
# Every pair is tried, so a page with more than this on a side is not measured.
MAX_REGIONS = 5000


def layout_counts(truth: Sequence[Box], output: Sequence[Box]) -> Counts:
    """Both sides are in reading order."""
    if not (0 < len(truth) <= MAX_REGIONS and 0 < len(output) <= MAX_REGIONS):
        return Counts()
    found = [matches for box in truth if (matches := _matches(box, output))]
    uses = Counter(index for matches in found for index in matches)
    return Counts(
        truth_regions=len(truth),
        regions_found=len(found),
        regions_merged=sum(any(uses[index] > 1 for index in matches) for matches in found),
        regions_split=sum(len(matches) > 1 for matches in found),
        regions_in_order=_longest_ordered(matches[0] for matches in found),
    )


def _matches(box: Box, others: Sequence[Box]) -> list[int]:
    return [
        index
        for index, other in enumerate(others)
        if other.y0 < box.y1 and box.y0 < other.y1 and _correspond(box, other)
    ]


def _correspond(a: Box, b: Box) -> bool:
    width, height = min(a.x1, b.x1) - max(a.x0, b.x0), min(a.y1, b.y1) - max(a.y0, b.y0)
    smaller = min(a.width * a.height, b.width * b.height)
    return width > 0 and width * height >= LEAST_OVERLAP * smaller


def _longest_ordered(positions: Iterable[int]) -> int:
    """How many can stay where they are if the fewest are moved to put all in order."""
    tails: list[int] = []
    for position in positions:
        place = bisect_right(tails, position)
        tails[place : place + 1] = [position]
    return len(tails)
