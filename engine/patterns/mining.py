"""Finds the frequent patterns of a set of fragments, which need no labels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from engine.patterns.growth import Candidates, Mask, Miner
from engine.patterns.matches import Indexes
from engine.patterns.patterns import Pattern
from engine.patterns.pruning import RelevanceBound
from engine.patterns.settings import Settings
from engine.text.fragments import Fragment

# Training copies every true cell of `matched` to each neighbour, at about ten bytes a copy.
MAX_CELLS = 150_000_000
# Selection keeps a count for every pattern, offset and label.
MAX_COUNTS = 100_000_000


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
    miner = Miner(fragments, settings)
    label_count = len({one.label for one in fragments} - {""})
    is_pruned = settings.prune_below and label_count
    offset_count = 2 * settings.neighbours + 1
    patterns: list[Pattern] = []
    supports, blocks = [], []
    for level in miner.grow(_promising(miner, fragments) if is_pruned else miner.is_frequent):
        patterns += level.patterns
        supports.append(level.candidates.support[level.kept])
        blocks.append(level.matched)
        if sum(block.nnz for block in blocks) * offset_count > MAX_CELLS:
            what = f"too many matches to hold for {settings.neighbours} neighbours on each side"
            raise miner.too_many(what, level.candidates.length)
        if len(patterns) * offset_count * label_count > MAX_COUNTS:
            what = f"too many patterns to weigh against {label_count} labels"
            raise miner.too_many(what, level.candidates.length)
        # Its candidates' matches must not stay in memory while the next level is joined.
        del level
    return MinedPatterns(patterns, np.concatenate(supports), sparse.hstack(blocks, format="csc"))


def _promising(miner: Miner, fragments: Sequence[Fragment]) -> Callable[[Candidates], Mask]:
    bound = RelevanceBound(fragments, miner.settings.neighbours)

    def keep(candidates: Candidates) -> Mask:
        kept = miner.is_frequent(candidates)
        matched = miner.index.fragments_matched(candidates.matches, len(kept))[:, kept]
        kept[np.flatnonzero(kept)] = bound.of(matched) >= miner.settings.prune_below
        return kept

    return keep
