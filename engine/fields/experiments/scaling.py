"""Figure 2: frequent patterns and mining time against the number of documents."""

import math
import time
import timeit
from collections.abc import Sequence
from dataclasses import dataclass, replace

from engine.patterns.growth import document_numbers
from engine.patterns.mining import mine
from engine.patterns.sampling import draw_sample
from engine.patterns.settings import Settings
from engine.text.fragments import Fragment

STEPS = 8
TIMED_RUNS = 2
USUAL_PRUNING = 0.05


@dataclass(frozen=True)
class ScalingPoint:
    documents: int
    fragments: int
    patterns: int
    # After merging those that match the same fragments.
    distinct_patterns: int
    cpu_s: float
    # With pruning by relevance. None where that is off, or there are no labels.
    pruned_patterns: int | None = None
    pruned_cpu_s: float | None = None


def document_counts(fragments: Sequence[Fragment]) -> list[int]:
    total = len({one.document for one in fragments})
    return sorted({math.ceil(total * step / STEPS) for step in range(1, STEPS + 1)})


def measure_scaling(
    fragments: Sequence[Fragment], settings: Settings, seed: int, count: int
) -> ScalingPoint:
    """Mine `count` documents at random. With one seed, a larger draw holds every smaller one."""
    documents = document_numbers(fragments)
    drawn = draw_sample(int(documents.max()) + 1, count, seed)[documents]
    chosen = [one for one, is_drawn in zip(fragments, drawn, strict=True) if is_drawn]
    unpruned = replace(settings, prune_below=0)
    mined = mine(chosen, unpruned)
    counts = len(mined.patterns), len(mined.distinct().patterns)
    del mined  # Its matches would otherwise stay in memory through the timed runs.
    point = ScalingPoint(count, len(chosen), *counts, _mining_cpu_s(chosen, unpruned))
    if not (settings.prune_below and any(one.label for one in chosen)):
        return point
    pruned = len(mine(chosen, settings).patterns)
    return replace(point, pruned_patterns=pruned, pruned_cpu_s=_mining_cpu_s(chosen, settings))


def _mining_cpu_s(fragments: Sequence[Fragment], settings: Settings) -> float:
    """`timeit` pauses the garbage collector, one pass of which can outlast mining a small set."""
    timer = timeit.Timer(lambda: mine(fragments, settings), timer=time.process_time)
    return min(timer.repeat(TIMED_RUNS, number=1))
