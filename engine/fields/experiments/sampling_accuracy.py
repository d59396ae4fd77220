"""Figure 3: how many patterns a sample decides rightly, against the size of the sample."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from engine.errors import InputError
from engine.patterns.growth import Miner
from engine.patterns.matches import Indexes
from engine.patterns.sampling import Bound, Ceilings, Verdict, draw_sample
from engine.patterns.settings import Settings
from engine.text.fragments import Fragment

PAPER_SUPPORTS = (2, 10, 50)
DELTAS = (0.01, 0.1, 0.3)
SAMPLE_SHARES = (0.05, 0.1, 0.2, 0.35, 0.5, 0.75)
DRAWS = 10


@dataclass(frozen=True)
class SamplingPoint:
    min_support: int
    delta: float
    sample_documents: int
    margin: float
    patterns: int
    # Shares of the patterns, which add up to 1: the mean of DRAWS samples.
    accuracy: float
    ambiguous: float
    wrong: float


@dataclass(frozen=True)
class _Undecided:
    """The compounds that Algorithm 1 has to count: those with a frequent prefix and last element.

    The basic patterns are counted in the one scan of all the documents, so no sample judges them.
    """

    # Boolean: documents by patterns.
    found_in: sparse.csr_array
    ceilings: Indexes
    truth: Indexes


def usable_supports(document_count: int, supports: Sequence[int]) -> list[int]:
    if usable := sorted({one for one in supports if one <= document_count}):
        return usable
    raise InputError(
        f"No pattern can be in {min(supports):,} documents of {document_count:,}. "
        "Lower the minimum support, or add documents."
    )


def measure_sampling(
    fragments: Sequence[Fragment], settings: Settings, seed: int, min_support: int
) -> list[SamplingPoint]:
    miner = Miner(fragments, replace(settings, min_support=min_support))
    undecided, total = _undecided(miner), miner.document_count
    if not len(undecided.truth):
        return []
    points = []
    for size in sorted({math.ceil(share * total) for share in SAMPLE_SHARES}):
        samples = (draw_sample(total, size, seed * DRAWS + draw) for draw in range(DRAWS))
        counts = [undecided.found_in[sample].sum(axis=0) for sample in samples]
        points += [
            _score(Bound(total, size, min_support, delta), counts, undecided) for delta in DELTAS
        ]
    return points


def require_points(points: list[SamplingPoint]) -> list[SamplingPoint]:
    if not points:
        raise InputError("No compound pattern is left to judge. Lower the minimum support.")
    return points


def _undecided(miner: Miner) -> _Undecided:
    if miner.settings.max_tokens == 1:
        raise InputError("Only compounds are sampled. Raise the longest pattern to 2 or more.")
    ceilings = Ceilings(miner)
    blocks, tops = [], []
    for level in miner.grow(miner.is_frequent):
        candidates = level.candidates
        if candidates.length > 1:
            top = ceilings.of(candidates)
            blocks.append(candidates.found_in[:, top >= miner.min_support])
            tops.append(top[top >= miner.min_support])
        ceilings.advance(candidates, level.kept)
    found_in = sparse.hstack(blocks, format="csc")
    is_frequent = np.diff(found_in.indptr) >= miner.min_support
    truth = np.where(is_frequent, Verdict.FREQUENT, Verdict.INFREQUENT)
    return _Undecided(found_in.tocsr(), np.concatenate(tops), truth)


def _score(bound: Bound, counts: list[Indexes], undecided: _Undecided) -> SamplingPoint:
    verdicts = np.array([bound.judge(one, undecided.ceilings) for one in counts])
    right, ambiguous = verdicts == undecided.truth, verdicts == Verdict.AMBIGUOUS
    return SamplingPoint(
        bound.min_support,
        bound.delta,
        bound.sampled,
        bound.margin,
        len(undecided.truth),
        accuracy=float(right.mean()),
        ambiguous=float(ambiguous.mean()),
        wrong=float((~right & ~ambiguous).mean()),
    )
