"""Match sets as arrays, and the join that extends a whole level of them by one token."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from engine.errors import InputError
from engine.patterns.elements import END, LEVEL_OF, START, TOKEN, Element, Kind, elements_of
from engine.patterns.own_regexes import search_all
from engine.patterns.patterns import Pattern, alternatives, split_separators
from engine.patterns.settings import Settings

Indexes = NDArray[np.int64]

NONE = -1
# A match costs about 50 bytes while its level is sorted.
MAX_MATCHES = 25_000_000


@dataclass(frozen=True)
class Matches:
    """For each match, its pattern's number and the place of the token after it."""

    pattern: Indexes
    following: Indexes

    def renumbered(self, numbers: Indexes) -> "Matches":
        """Give each match a new pattern number, and drop those given NONE."""
        kept = numbers != NONE
        return Matches(numbers[kept], self.following[kept])


class TokenIndex:
    """The one scan of the texts: which elements match at each place."""

    def __init__(
        self, texts: Sequence[str], separators: str = "", levels: Collection[str] = Settings.levels
    ) -> None:
        if separators:
            spaces = dict.fromkeys(map(ord, separators), " ")
            texts = [text.translate(spaces) for text in texts]
        # After each fragment's END comes a gap that nothing matches, so no join can cross it.
        kinds = defaultdict(count(3).__next__, {"<start>": 0, "<end>": 1, "<gap>": 2})
        places: list[int] = []
        lengths = []
        for text in texts:
            tokens = TOKEN.findall(text)
            places += (0, *map(kinds.__getitem__, tokens), 1, 2)
            lengths.append(len(tokens) + 3)
        self.numbers: dict[Element, int] = {}
        by_kind = np.full((len(kinds), max(len(levels), 1)), NONE, np.int32)
        generalised = (elements_of(token, levels) for token in list(kinds)[3:])
        for row, elements in enumerate([[START], [END], [], *generalised]):
            by_kind[row, : len(elements)] = [
                self.numbers.setdefault(element, len(self.numbers)) for element in elements
            ]
        self.elements = list(self.numbers)
        self.fragment_count = len(texts)
        self.fragment_at = np.repeat(np.arange(len(texts), dtype=np.int32), lengths)
        self._elements_at = by_kind[places]
        self._element_counts = np.count_nonzero(by_kind != NONE, axis=1).astype(np.int8)[places]

    def join_size(self, matches: Matches) -> int:
        """How many matches `join` would give, found without making them."""
        return int(self._element_counts[matches.following].sum(dtype=np.int64))

    def everywhere(self) -> Matches:
        """The matches of the empty pattern, number 0, from which all others grow."""
        places = np.arange(len(self._elements_at))
        return Matches(np.zeros_like(places), places)

    def join(self, matches: Matches) -> Matches:
        """Extend every match by each element that follows it. The new numbers are `key`s."""
        following = self._elements_at[matches.following]
        rows, levels = np.nonzero(following != NONE)
        keys = self.key(matches.pattern[rows], following[rows, levels])
        return Matches(keys, matches.following[rows] + 1)

    def key(self, prefix: Indexes, element: NDArray[np.integer]) -> Indexes:
        """One number for a pattern, from those of its prefix and its last element."""
        return prefix * len(self.elements) + element

    def fragments_matched(self, matches: Matches, pattern_count: int) -> sparse.csc_array:
        """A boolean matrix of fragments by patterns."""
        rows = self.fragment_at[matches.following]
        return incidence(rows, matches.pattern, (self.fragment_count, pattern_count))


def incidence(
    rows: NDArray[np.integer], columns: NDArray[np.integer], shape: tuple[int, int]
) -> sparse.csc_array:
    """A boolean matrix that is true at the given cells, however often each is given."""
    cells = (rows.astype(np.int32), columns.astype(np.int32))
    return sparse.csc_array((np.ones(len(rows), bool), cells), shape=shape)


def true_rows(matrix: sparse.csc_array, column: int) -> Indexes:
    return matrix.indices[matrix.indptr[column] : matrix.indptr[column + 1]]


def find(patterns: Sequence[Pattern], texts: Sequence[str]) -> sparse.csc_array:
    """Which texts each pattern matches, by the same joins that mined it."""
    # Each with the columns that it counts towards.
    own: list[tuple[str, int]] = []
    runs: defaultdict[str, list[tuple[Pattern, int]]] = defaultdict(list)
    for column, pattern in enumerate(patterns):
        if pattern[0].kind == Kind.REGEX:
            own.append((pattern[0].value, column))
            continue
        for separators, run in map(split_separators, alternatives(pattern)):
            runs[separators].append((run, column))
    blocks = [search_all([source for source, _ in own], texts)]
    columns = [column for _, column in own]
    for separators, wanted in runs.items():
        blocks.append(_find_runs([run for run, _ in wanted], texts, separators))
        columns += [column for _, column in wanted]
    owners = incidence(np.arange(len(columns)), np.array(columns), (len(columns), len(patterns)))
    found = sparse.hstack(blocks, format="csc") @ owners
    found.sort_indices()
    return found


def _find_runs(
    patterns: Sequence[Pattern], texts: Sequence[str], separators: str
) -> sparse.csc_array:
    levels = {LEVEL_OF[one.kind] for pattern in patterns for one in pattern if one.kind in LEVEL_OF}
    index = TokenIndex(texts, separators, levels)
    matches = index.everywhere()
    level: dict[Pattern, int] = {(): 0}
    columns: dict[Pattern, int] = {}
    # The first column stays empty, for patterns with an element that these texts lack.
    blocks = [sparse.csc_array((len(texts), 1), dtype=bool)]
    possible = [one for one in patterns if all(element in index.numbers for element in one)]
    for length in range(1, max(map(len, possible), default=0) + 1):
        prefixes = list(dict.fromkeys(one[:length] for one in possible if len(one) >= length))
        keys = index.key(
            np.array([level[prefix[:-1]] for prefix in prefixes]),
            np.array([index.numbers[prefix[-1]] for prefix in prefixes]),
        )
        if index.join_size(matches) > MAX_MATCHES:
            raise InputError("This is too much text to search at once. Split it into parts.")
        joined = index.join(matches)
        matches = joined.renumbered(_positions(joined.pattern, keys))
        level = {prefix: number for number, prefix in enumerate(prefixes)}
        columns |= {prefix: 1 + len(columns) + number for prefix, number in level.items()}
        blocks.append(index.fragments_matched(matches, len(level)))
    return sparse.hstack(blocks, format="csc")[:, [columns.get(one, 0) for one in patterns]]


def _positions(values: Indexes, wanted: Indexes) -> Indexes:
    """Where each value stands in `wanted`, or NONE."""
    order = np.argsort(wanted)
    nearest = order[np.searchsorted(wanted[order], values).clip(max=len(wanted) - 1)]
    return np.where(wanted[nearest] == values, nearest, NONE)
