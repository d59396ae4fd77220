"""What a fragment shows beside the rest of its document: its place, its box and its amount."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from engine.fields.cues import text
from engine.fields.cues.bands import Bands, Counts
from engine.geometry import Box
from engine.text.fragments import Fragment

Document = Sequence[Fragment]
Phrases = list[list[str]]

TINY = 1e-4
# How far apart in reading order the fragments of one printed row may be.
ROW_REACH = 6
ROUNDING_HUNDREDTHS = 5
TENTHS = [tenth / 10 for tenth in range(1, 10)]

BEFORE = Counts("has {} before it", "line", 1, 2, 3, 4, 5, 6, 8, 11, 16, 25)
AFTER = Counts("has {} after it", "line", 1, 2, 3, 5, 8, 12, 20)
THROUGH = Bands("is {} of the way through its document", *TENTHS, style=".0%")
DOWN = Bands("is {} of the way down the page", *TENTHS, style=".0%")
LEFT = Bands("starts {} of the way across the text", 0.03, 0.15, 0.3, 0.5, 0.7, style=".0%")
RIGHT = Bands("ends {} of the way across the text", 0.3, 0.5, 0.7, 0.85, 0.95, style=".0%")
OFF_CENTRE = Bands("is off centre by {} of the text's width", 0.03, 0.08, 0.2, style=".0%")
HEIGHT = Bands("is {} times as tall as is usual in its document", 0.7, 0.9, 1.1, 1.3, 1.7)
PITCH = Bands("has characters {} times as wide as is usual", 0.8, 0.93, 1.07, 1.25, 1.6)
GAP = Bands("is {} line heights below the one before it", -0.5, 0.2, 0.5, 1, 1.5, 2.5, 4)
GROWTH = Bands("has characters {} times as wide as the line before it", 0.75, 0.9, 1.1, 1.33)
LARGER = Counts("has an amount with {} in its document", "larger one", 1, 2, 3, 4, 6)
REPEATS = Counts("has an amount that its document gives on {}", "line", 2, 3, 4, 5, least=1)


def places(document: Document) -> Phrases:
    count = len(document)
    return [[BEFORE(at), AFTER(count - 1 - at), THROUGH(at / count)] for at in range(count)]


def boxes(document: Document) -> Phrases:
    boxed = [(one.box, _pitch(one.box, one.text)) for one in document if one.box]
    if not boxed:
        return [[] for _ in document]
    page = Box.around(box for box, _ in boxed)
    width, height = max(page.width, TINY), max(median(box.height for box, _ in boxed), TINY)
    usual_pitch = median(pitch for _, pitch in boxed)

    def describe(one: Fragment, before: Fragment | None) -> Iterator[str]:
        if not one.box:
            return
        left, right = (one.box.x0 - page.x0) / width, (one.box.x1 - page.x0) / width
        pitch = _pitch(one.box, one.text)
        yield from (DOWN(one.box.y0), LEFT(left), RIGHT(right))
        yield OFF_CENTRE(abs(left + right - 1) / 2)
        yield HEIGHT(one.box.height / height)
        yield PITCH(pitch / usual_pitch)
        if before and before.box and before.page == one.page:
            yield GAP((one.box.y0 - before.box.y1) / height)
            yield GROWTH(pitch / _pitch(before.box, before.text))

    return [list(describe(*pair)) for pair in zip(document, [None, *document], strict=False)]


def _pitch(box: Box, written: str) -> float:
    return max(box.width, TINY) / max(len(written), 1)


def level_pairs(document: Document) -> Iterator[tuple[int, int]]:
    """The places of fragments that are printed level with each other."""
    for at, one in enumerate(document):
        for later, other in enumerate(document[at + 1 : at + 1 + ROW_REACH], at + 1):
            if one.box and other.box and one.page == other.page and _are_level(one.box, other.box):
                yield at, later


def _are_level(one: Box, other: Box) -> bool:
    return min(one.y1, other.y1) - max(one.y0, other.y0) > min(one.height, other.height) / 2


def repeats(document: Document) -> Phrases:
    """Whether a fragment is the first or last with its text, or with a year, a date and so on."""
    holders = defaultdict(list)
    texts = Counter(one.text.lower() for one in document)
    seen = set()
    phrases: Phrases = [[] for _ in document]
    for at, one in enumerate(document):
        for kind in text.kinds(one.text):
            holders[kind].append(at)
        if texts[written := one.text.lower()] > 1:
            phrases[at].append("repeats an earlier one" if written in seen else "is repeated later")
            seen.add(written)
    for kind, found in holders.items():
        phrases[found[0]].append(f"is the first with {kind}")
        phrases[found[-1]].append(f"is the last with {kind}")
        if len(found) == 1:
            phrases[found[0]].append(f"is the only one with {kind}")
    return phrases


def amounts(document: Document) -> Phrases:
    """How a fragment's amount stands to the others: totals are large, repeated and add up."""
    values = [text.last_amount(one.text) for one in document]
    holders = defaultdict(list)
    for at, value in enumerate(values):
        if value is not None:
            holders[value].append(at)
    ordered = sorted(holders)
    phrases: Phrases = [[] for _ in document]
    for value, found in holders.items():
        larger = len(ordered) - 1 - bisect_left(ordered, value)
        for at in found:
            phrases[at] += [LARGER(larger), REPEATS(len(found))] if value else ["has a zero amount"]
        phrases[found[0]].append("is the first with its amount")
        phrases[found[-1]].append("is the last with its amount")
    sequence = [value for value in values if value]
    for value, phrase in _sums(sequence):
        for at in holders[value]:
            phrases[at].append(phrase)
    return phrases


def _sums(sequence: list[int]) -> list[tuple[int, str]]:
    found = set()
    known = set(sequence)
    for first, second in pairwise(sequence):
        if first - second in known and first != 2 * second:
            found.add((first - second, "has the difference of two amounts that follow each other"))
            found.add((first, "has an amount that, less the next, gives another"))
            found.add((second, "has an amount that, taken from the last, gives another"))
        if first + second in known:
            found.add((first + second, "has the sum of two amounts that follow each other"))
        if 0 < abs(first - second) < ROUNDING_HUNDREDTHS:
            found.add((first, "has an amount that is then rounded"))
            found.add((second, "has an amount that rounds the one before"))
    return sorted(found)
