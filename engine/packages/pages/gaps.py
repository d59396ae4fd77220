"""Finds the places where a volume's printed page numbers leap."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

from engine.packages.pages.folios import Folio, folio_of_label
from engine.packages.pages.looks import LookedPage

# In numbers read: what it costs to count on, to lack a page or a leaf, and to go anywhere else.
COST_OF_LACKING, BREAK = (0, 0.7, 0.7), 1.6
# On both sides of a gap together, so many pages of a text must count on.
LEAST_COUNTING = 5
# So many pages in a row may have one digit misread or misprinted, as 31 to 39 have.
LONGEST_SLIP = 12
# And among them may be so many plates, or lost pages.
MOST_DRIFT = 4
A_LEAF = 2


class Numbered(NamedTuple):
    page: int
    folio: Folio
    # The same for pages that count on from each other.
    offset: int


Run = list[Numbered]


@dataclass(frozen=True, slots=True, eq=False)
class Chain:
    """A numbering up to some page."""

    score: float
    last: Numbered | None = None
    before: "Chain | None" = None


def gaps(pages: Sequence[LookedPage]) -> Iterator[tuple[int, str]]:
    """The index of the page after each gap, and what to say."""
    labelled = _by_labels(pages)
    runs = _runs(labelled or _by_text(pages))
    places = defaultdict(list)
    for one in (one for run in runs if len(run) <= A_LEAF for one in run):
        places[one.folio.system, one.folio.number].append(one.page)
    for before, after in pairwise(_without_slips(runs)):
        last, first = before[-1], after[0]
        lacking = first.offset - last.offset
        if lacking <= 0 or last.folio.system != first.folio.system:
            continue
        if not labelled and not _is_sure(before, after):
            continue
        # A page that is only bound or filed out of its place is not missing.
        elsewhere = places.get((first.folio.system, first.folio.number - 1), ())
        if not any(abs(page - first.page) <= LONGEST_SLIP for page in elsewhere):
            yield first.page, _message(last.folio, first.folio, lacking)


def _message(last: Folio, first: Folio, lacking: int) -> str:
    count, them = ("1 page is", "it") if lacking == 1 else (f"{lacking:,} pages are", "them")
    return (
        f"The page numbers go from {last.name_after(last.further)} to {first.name_after(0)}, so "
        f"{count} missing. Send {them}, or confirm that the original lacks {them}."
    )


def _by_labels(pages: Sequence[LookedPage]) -> list[Numbered]:
    numbered, further = [], 0
    for index, page in enumerate(pages):
        if folio := folio_of_label(page.label):
            numbered.append(Numbered(index, folio, folio.number - index - further))
            further += folio.further
    # Labels that only count the pictures say nothing of what is printed.
    if len(numbered) == len(pages) and all(one.offset == 1 for one in numbered):
        return []
    # Nor do those that seldom count on by one: columns, years, or a choice of pages.
    steps = [after.offset - before.offset for before, after in pairwise(numbered)]
    return numbered if steps and 2 * sum(step <= 0 for step in steps) >= len(steps) else []


def _by_text(pages: Sequence[LookedPage]) -> list[Numbered]:
    """The choice of at most one number a page that counts on longest, with the fewest breaks."""
    best = Chain(0)
    by_count: dict[tuple[str, int], Chain] = {}
    for index, page in enumerate(pages):
        grown = {}
        for folio in page.look.text.folios if page.look.text else ():
            one = Numbered(index, folio, folio.number - index)
            ways = [(BREAK, best), (0, Chain(0))]
            for lacking, cost in enumerate(COST_OF_LACKING):
                if earlier := by_count.get((folio.system, one.offset - lacking)):
                    ways.append((cost, earlier))
            cost, earlier = max(ways, key=lambda way: way[1].score - way[0])
            grown[_count_of(one)] = Chain(earlier.score - cost + 1, one, earlier)
        by_count |= grown
        best = max([best, *grown.values()], key=lambda chain: chain.score)
    numbered = []
    while best.last and best.before:
        numbered.append(best.last)
        best = best.before
    # Notes, figures and sections count on too, but not on most pages.
    return numbered[::-1] if 3 * len(numbered) >= sum(bool(one.look.text) for one in pages) else []


def _count_of(one: Numbered) -> tuple[str, int]:
    return one.folio.system, one.offset


def _runs(numbered: Sequence[Numbered]) -> list[Run]:
    return [list(run) for _, run in groupby(numbered, _count_of)]


def _without_slips(runs: Sequence[Run]) -> list[Run]:
    """Leaves out what strays from a count that then goes on as before."""
    kept: list[Run] = []
    for run in runs:
        while len(kept) > 1 and _is_slip(kept[-2], kept[-1], run):
            kept.pop()
        if kept and _count_of(kept[-1][0]) == _count_of(run[0]):
            kept[-1].extend(run)
        else:
            kept.append(list(run))
    return kept


def _is_slip(before: Run, run: Run, after: Run) -> bool:
    last, first = before[-1], after[0]
    if len(run) > LONGEST_SLIP or last.folio.system != first.folio.system:
        return False
    # A page that came twice, in the place of the next, is no slip: that one is missing.
    if run[0].folio == last.folio:
        return False
    lies_between = last.folio.number < run[0].folio.number < first.folio.number
    goes_on = (
        last.folio.number < first.folio.number and abs(first.offset - last.offset) <= MOST_DRIFT
    )
    return first.offset == last.offset or (goes_on and not lies_between)


def _is_sure(before: Run, after: Run) -> bool:
    """Numbers in a text may count on by chance, so the larger the leap, the more must."""
    last, first = before[-1], after[0]
    is_plain = first.page == last.page + 1 and first.offset - last.offset < len(COST_OF_LACKING)
    lengths = len(before), len(after)
    return sum(lengths) >= LEAST_COUNTING and min(lengths) >= (1 if is_plain else 3)
