"""Figure 2: frequent patterns and mining time against the number of documents."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from engine.fields.growth import document_numbers
from engine.fields.mining import mine
from engine.fields.sampling import draw_sample
from engine.fields.settings import Settings
from engine.reading.fragments import Fragment

STEPS = 8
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
    # The first mining in a process also builds the tables of letters, which must not be timed.
    mine(chosen[:1], Settings(max_tokens=1))
    started = time.process_time()
    mined = mine(chosen, replace(settings, prune_below=0))
    cpu_s = time.process_time() - started
    distinct = len(mined.distinct().patterns)
    point = ScalingPoint(count, len(chosen), len(mined.patterns), distinct, cpu_s)
    if not (settings.prune_below and any(one.label for one in chosen)):
        return point
    started = time.process_time()
    pruned = len(mine(chosen, settings).patterns)
    return replace(point, pruned_patterns=pruned, pruned_cpu_s=time.process_time() - started)
