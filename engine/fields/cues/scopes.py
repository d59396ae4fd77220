"""Where a cue is looked for: in the fragment itself, or in others that bear on it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy import sparse

from engine.fields.cues import context, text
from engine.patterns.features import neighbour_rows, offsets, subject_at
from engine.patterns.matches import NONE, incidence
from engine.patterns.settings import MAX_NEIGHBOURS
from engine.text.fragments import Fragment

# A heading such as "Supervisors" tells on this many fragments after it.
HEADING_REACH = 5
# How many earlier and later mentions of an amount are looked at.
MENTION_REACH = 3


class Links:
    """Boolean matrices of fragments by the fragments that lend them cues."""

    def __init__(self, fragments: Sequence[Fragment]) -> None:
        self.fragments = fragments
        by_document = defaultdict(list)
        for row, fragment in enumerate(fragments):
            by_document[fragment.document].append(row)
        self.documents = list(by_document.values())

    def at(self, offset: int) -> sparse.csr_array:
        others = neighbour_rows(self.fragments, offset)
        return self._between(np.flatnonzero(others != NONE), others[others != NONE])

    def above(self) -> sparse.csr_array:
        return sum((self.at(-back) for back in range(2, HEADING_REACH + 1)), self.at(-1))

    @cached_property
    def level(self) -> sparse.csr_array:
        pairs = [
            (rows[one], rows[other])
            for rows in self.documents
            for one, other in context.level_pairs([self.fragments[row] for row in rows])
        ]
        return self._both_ways(pairs)

    def amount_row(self) -> sparse.csr_array:
        rows = np.flatnonzero([amount is not None for amount in self._amounts])
        return self._between(rows, rows) @ (self.level + self.at(0))

    def other_mentions(self) -> sparse.csr_array:
        mentions: defaultdict[tuple[str, int], list[int]] = defaultdict(list)
        pairs = []
        for row, amount in enumerate(self._amounts):
            if amount:
                earlier = mentions[self.fragments[row].document, amount]
                pairs += [(row, other) for other in earlier[-MENTION_REACH:]]
                earlier.append(row)
        return self._both_ways(pairs) @ (self.level + self.at(0))

    @cached_property
    def _amounts(self) -> list[int | None]:
        return [text.last_amount(one.text) for one in self.fragments]

    def _both_ways(self, pairs: list[tuple[int, int]]) -> sparse.csr_array:
        ones, others = np.array(pairs, np.int64).reshape(-1, 2).T
        return self._between(ones, others) + self._between(others, ones)

    def _between(self, rows: np.ndarray, others: np.ndarray) -> sparse.csr_array:
        return incidence(rows, others, (len(self.fragments),) * 2).tocsr()


@dataclass(frozen=True)
class Scope:
    subject: str
    links: Callable[[Links], sparse.csr_array]
    # None unless it is one fragment, at a fixed distance.
    offset: int | None = None
    # Scopes that only reading order gives count for less, and go when neighbours are turned off.
    is_neighbour: bool = False


SCOPES = {
    **{
        str(one): Scope(subject_at(one), partial(Links.at, offset=one), one, is_neighbour=one != 0)
        for one in offsets(MAX_NEIGHBOURS)
    },
    "above": Scope(f"One of the {HEADING_REACH} lines before", Links.above, is_neighbour=True),
    "level": Scope("Other text on the same printed row", lambda links: links.level),
    "amount": Scope("The row of this amount", Links.amount_row),
    "mentions": Scope("Another row with the same amount", Links.other_mentions),
}
