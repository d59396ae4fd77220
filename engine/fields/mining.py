"""Finds the frequent patterns (the paper's Algorithm 1), a whole level at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from engine.errors import InputError
from engine.fields.matches import NONE, Indexes, TokenIndex, incidence
from engine.fields.patterns import Pattern
from engine.fields.settings import Settings
from engine.reading.fragments import Fragment

# Each pattern becomes a candidate feature at every offset, with a count for every label.
MAX_PATTERNS = 1_000_000


@dataclass(frozen=True)
class MinedPatterns:
    """Frequent patterns, the shortest first."""

    patterns: list[Pattern]
    # In how many documents each occurs.
    support: Indexes
    # Boolean: fragments by patterns.
    matched: sparse.csc_array

    def distinct(self) -> "MinedPatterns":
        """Of patterns that match the very same fragments, keep the first."""
        # Sums of random 64-bit numbers, one for each fragment, tell the sets apart.
        tags = np.random.default_rng(0).integers(2**64, size=self.matched.shape[0], dtype=np.uint64)
        kept = np.sort(np.unique(self.matched.T @ tags, return_index=True)[1])
        return MinedPatterns(
            [self.patterns[number] for number in kept], self.support[kept], self.matched[:, kept]
        )


def mine(fragments: Sequence[Fragment], settings: Settings) -> MinedPatterns:
    """Every pattern of up to `max_tokens` that is in `min_support` documents, or in them all."""
    index = TokenIndex([fragment.text for fragment in fragments])
    documents = document_numbers(fragments)
    document_count = int(documents.max()) + 1
    document_at = documents[index.fragment_at]
    matches = index.everywhere()
    level: list[Pattern] = [()]
    patterns: list[Pattern] = []
    supports, blocks = [], []
    for _ in range(settings.max_tokens):
        joined = index.join(matches)
        keys, candidate = np.unique(joined.pattern, return_inverse=True)
        found_in = incidence(document_at[joined.following], candidate, (document_count, len(keys)))
        support = np.diff(found_in.indptr)
        frequent = support >= min(settings.min_support, document_count)
        if len(patterns) + frequent.sum() > MAX_PATTERNS:
            raise InputError(
                f"These settings give over {MAX_PATTERNS:,} frequent patterns. "
                "Lower the longest pattern, or raise the minimum support."
            )
        matches = joined.renumbered(np.where(frequent, frequent.cumsum() - 1, NONE)[candidate])
        parts = (divmod(key, len(index.elements)) for key in keys[frequent].tolist())
        level = [(*level[prefix], index.elements[element]) for prefix, element in parts]
        patterns += level
        supports.append(support[frequent])
        blocks.append(index.fragments_matched(matches, len(level)))
    return MinedPatterns(patterns, np.concatenate(supports), sparse.hstack(blocks, format="csc"))


def document_numbers(fragments: Sequence[Fragment]) -> Indexes:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(one.document, len(numbers)) for one in fragments], np.int64)
