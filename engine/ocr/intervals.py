"""95% intervals by the percentile bootstrap. Pages are resampled, since errors cluster on them."""

import random
from collections.abc import Iterable, Sequence
from statistics import quantiles
from typing import NamedTuple

RESAMPLES = 1000
SEED = 0
Z_95 = 1.96
# More pages than this are first dealt at random into this many bundles. The bundles' sum varies
# as the pages' does, and the time stops growing.
MAX_BUNDLES = 500


class Interval(NamedTuple):
    low: float
    high: float


def resampled_sums(pages: Sequence[Sequence[int]]) -> list[list[int]]:
    """The column sums of each resample of these rows of counts. One page cannot be resampled."""
    if len(pages) < 2:
        return []
    # A row is packed into one integer, so that one addition sums all its columns. This takes
    # less time than importing NumPy would.
    width = (2 * len(pages) * max(map(max, pages))).bit_length() + 1
    shifts = range(0, width * len(pages[0]), width)
    packed = [sum(n << shift for n, shift in zip(page, shifts, strict=True)) for page in pages]
    # Sorted, the same pages give the same interval in whatever order they come.
    packed.sort()
    chance = random.Random(SEED)
    chance.shuffle(packed)
    bundles = [sum(packed[first::MAX_BUNDLES]) for first in range(min(len(pages), MAX_BUNDLES))]
    sums = (sum(chance.choices(bundles, k=len(bundles))) for _ in range(RESAMPLES))
    mask = (1 << width) - 1
    return [[each >> shift & mask for shift in shifts] for each in sums]


def interval(estimates: Iterable[float | None]) -> Interval | None:
    """The middle 95% of a figure's values, over the resamples in which it is defined."""
    defined = [estimate for estimate in estimates if estimate is not None]
    if len(defined) < 2:
        return None
    cuts = quantiles(defined, n=40, method="inclusive")
    return Interval(cuts[0], cuts[-1])


def wilson_interval(errors: int, length: int) -> Interval:
    """For an error rate, as if errors fell independently: the least doubt that it can have."""
    errors, z_squared = min(errors, length), Z_95**2
    middle = errors + z_squared / 2
    reach = Z_95 * (errors * (length - errors) / length + z_squared / 4) ** 0.5
    return Interval(*(end / (length + z_squared) for end in (middle - reach, middle + reach)))
