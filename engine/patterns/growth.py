"""The paper's Algorithm 1, a whole level at a time, with the limits that keep it in memory."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from engine.errors import InputError
from engine.patterns.matches import MAX_MATCHES, NONE, Indexes, Matches, TokenIndex, incidence
from engine.patterns.patterns import Pattern, with_separators
from engine.patterns.settings import Settings
from engine.text.fragments import Fragment

Mask = NDArray[np.bool_]

# Each pattern becomes a candidate feature at every offset, with a count for every label.
MAX_PATTERNS = 1_000_000


@dataclass(frozen=True)
class Candidates:
    """Every pattern that occurs and is one token longer than a pattern of the last level."""

    length: int
    # For each, its number in the last level, and the number of the element that was added.
    prefix: Indexes
    element: Indexes
    # Boolean: documents by candidates.
    found_in: sparse.csc_array
    matches: Matches

    @property
    def support(self) -> Indexes:
        return np.diff(self.found_in.indptr)


@dataclass(frozen=True)
class Generation:
    """The candidates of one length, and those of them that were kept to be extended."""

    candidates: Candidates
    kept: Mask
    patterns: list[Pattern]
    # Boolean: fragments by the kept patterns.
    matched: sparse.csc_array


class Miner:
    """Scans the fragments once, and from then on only joins match sets."""

    def __init__(self, fragments: Sequence[Fragment], settings: Settings) -> None:
        self.settings = settings
        texts = [fragment.text for fragment in fragments]
        self.index = TokenIndex(texts, settings.separators, settings.levels)
        self.documents = document_numbers(fragments)
        self.document_count = int(self.documents.max(initial=0)) + 1
        self.min_support = min(settings.min_support, self.document_count)
        self._document_at = self.documents[self.index.fragment_at]

    def is_frequent(self, candidates: Candidates) -> Mask:
        return candidates.support >= self.min_support

    def basic(self) -> Candidates:
        """The patterns of one element, in the order of the elements' numbers."""
        return self._extend(self.index.everywhere(), 1)

    def grow(
        self, keep: Callable[[Candidates], Mask], within: Mask | None = None
    ) -> Iterator[Generation]:
        """Extend the patterns that `keep` passes, in all the documents or those `within`."""
        matches = self.index.everywhere()
        if within is not None:
            matches = matches.renumbered(np.where(within[self._document_at], 0, NONE))
        patterns = [with_separators(self.settings.separators)]
        total = 0
        for length in range(1, self.settings.max_tokens + 1):
            candidates = self._extend(matches, length)
            kept = keep(candidates)
            if (total := total + int(kept.sum())) > MAX_PATTERNS:
                raise self.too_many(f"over {MAX_PATTERNS:,} patterns", length)
            numbers = np.where(kept, kept.cumsum() - 1, NONE)
            matches = candidates.matches.renumbered(numbers[candidates.matches.pattern])
            parts = zip(
                candidates.prefix[kept].tolist(), candidates.element[kept].tolist(), strict=True
            )
            patterns = [(*patterns[prefix], self.index.elements[last]) for prefix, last in parts]
            matched = self.index.fragments_matched(matches, len(patterns))
            yield Generation(candidates, kept, patterns, matched)
            del candidates

    def _extend(self, matches: Matches, length: int) -> Candidates:
        if (size := self.index.join_size(matches)) > MAX_MATCHES:
            raise self.too_many(f"{size:,} matches, where {MAX_MATCHES:,} fit in memory", length)
        joined = self.index.join(matches)
        keys, numbers = np.unique(joined.pattern, return_inverse=True)
        shape = (self.document_count, len(keys))
        found_in = incidence(self._document_at[joined.following], numbers, shape)
        prefix, element = np.divmod(keys, len(self.index.elements))
        return Candidates(length, prefix, element, found_in, Matches(numbers, joined.following))

    def too_many(self, what: str, length: int) -> InputError:
        """Every shorter length has fitted, so the remedy can name one that works."""
        if length == 1:
            return InputError(
                f"Single tokens already give {what}. Raise the minimum support, or use fewer "
                "generalisation levels or fewer documents."
            )
        return InputError(
            f"Patterns of {length} tokens would give {what}. Lower the longest pattern from "
            f"{self.settings.max_tokens} to {length - 1}, or else raise the minimum support from "
            f"{self.settings.min_support} or use fewer generalisation levels."
        )


def document_numbers(fragments: Sequence[Fragment]) -> Indexes:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(one.document, len(numbers)) for one in fragments], np.int64)
