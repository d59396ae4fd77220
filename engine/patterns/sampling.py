"""Mining a sample of the documents, and the Chernoff bound on what holds for them all.

The paper's bound mixes rates with counts. "This document has the pattern" has a range of 1, so
in documents the margin is `|D| * sqrt(ln(2 / delta) / 2n)`, and the support of a pattern's rarest
element is a ceiling on its own, not a range.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from engine.patterns.growth import Candidates, Mask, Miner
from engine.patterns.matches import Indexes, find, incidence
from engine.patterns.patterns import Pattern
from engine.patterns.settings import Settings
from engine.text.fragments import Fragment


class Verdict(IntEnum):
    INFREQUENT = 0
    AMBIGUOUS = 1
    FREQUENT = 2


@dataclass(frozen=True)
class Bound:
    """What `sampled` documents out of `total` tell. Each verdict errs with chance below `delta`."""

    total: int
    sampled: int
    min_support: int
    delta: float

    @property
    def margin(self) -> float:
        """In documents of the whole set."""
        if self.sampled == self.total:
            return 0
        return self.total * math.sqrt(math.log(2 / self.delta) / (2 * self.sampled))

    @property
    def rules_out_unseen(self) -> bool:
        """Whether a pattern that the sample lacks may be called infrequent."""
        return self.margin < self.min_support

    def estimate(self, counts: Indexes, ceilings: Indexes) -> NDArray[np.float64]:
        return np.minimum(counts.astype(np.float64) * self.total / self.sampled, ceilings)

    def judge(self, counts: Indexes, ceilings: Indexes) -> Indexes:
        """A Verdict for each pattern, from its support in the sample and its rarest element's."""
        estimate = self.estimate(counts, ceilings)
        possible = np.minimum(estimate + self.margin, ceilings) >= self.min_support
        certain = estimate - self.margin >= self.min_support
        return np.select([certain, possible], [Verdict.FREQUENT, Verdict.AMBIGUOUS])


class Ceilings:
    """Follows a miner's levels, giving the support of each candidate's rarest element."""

    def __init__(self, miner: Miner) -> None:
        self._of_element = miner.basic().support
        self._of_prefix = np.array([miner.document_count])

    def of(self, candidates: Candidates) -> Indexes:
        return np.minimum(self._of_prefix[candidates.prefix], self._of_element[candidates.element])

    def advance(self, candidates: Candidates, kept: Mask) -> None:
        self._of_prefix = self.of(candidates)[kept]


@dataclass(frozen=True)
class SampledPatterns:
    bound: Bound
    # Each frequent pattern's support: counted, or for those in `estimated` scaled up.
    support: dict[Pattern, int]
    # Frequent by the bound alone.
    estimated: set[Pattern]
    # How many were ambiguous and were counted in all the documents, and how many ruled out.
    verified: int
    infrequent: int


def draw_sample(total: int, size: int, seed: int) -> Mask:
    return np.random.default_rng(seed).permutation(total) < size


def mine_by_sample(
    fragments: Sequence[Fragment], settings: Settings, size: int, delta: float, seed: int = 0
) -> SampledPatterns:
    """The frequent patterns, as `size` documents and a check of the ambiguous ones give them."""
    miner = Miner(fragments, settings)
    total = miner.document_count
    bound = Bound(total, min(size, total), miner.min_support, delta)
    if not bound.rules_out_unseen:
        return _verify_everything(miner, bound)
    ceilings = Ceilings(miner)

    def verdicts(candidates: Candidates) -> Indexes:
        return bound.judge(candidates.support, ceilings.of(candidates))

    support, ambiguous, infrequent = {}, [], 0
    sample = draw_sample(total, size, seed)
    for level in miner.grow(lambda one: verdicts(one) != Verdict.INFREQUENT, sample):
        candidates, kept = level.candidates, level.kept
        estimates = bound.estimate(candidates.support, ceilings.of(candidates))[kept]
        judged = zip(level.patterns, verdicts(candidates)[kept], estimates, strict=True)
        for pattern, verdict, estimate in judged:
            if verdict == Verdict.FREQUENT:
                support[pattern] = round(estimate)
            else:
                ambiguous.append(pattern)
        infrequent += int((~kept).sum())
        ceilings.advance(candidates, kept)
    verified = _frequent_among(ambiguous, fragments, miner)
    return SampledPatterns(bound, support | verified, set(support), len(ambiguous), infrequent)


def _frequent_among(
    patterns: list[Pattern], fragments: Sequence[Fragment], miner: Miner
) -> dict[Pattern, int]:
    cells = find(patterns, [one.text for one in fragments]).tocoo()
    shape = (miner.document_count, len(patterns))
    counts = np.diff(incidence(miner.documents[cells.row], cells.col, shape).indptr).tolist()
    counted = zip(patterns, counts, strict=True)
    return {pattern: count for pattern, count in counted if count >= miner.min_support}


def _verify_everything(miner: Miner, bound: Bound) -> SampledPatterns:
    """Even patterns that the sample lacks are ambiguous, and only mining can list those."""
    support: dict[Pattern, int] = {}
    verified = 0
    for level in miner.grow(miner.is_frequent):
        support |= zip(level.patterns, level.candidates.support[level.kept].tolist(), strict=True)
        verified += len(level.kept)
    return SampledPatterns(bound, support, set(), verified, infrequent=0)
