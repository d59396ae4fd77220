"""Adds up the estimates of pages, for a volume or for any other set of them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, fields
from itertools import pairwise
from typing import Self

from engine.audit.estimates import POOR, SPAN_PAGES, Estimate


@dataclass(frozen=True)
class Total:
    """Its range is that of pages whose estimates all err the same way.

    The pages of a volume share a typeface, a spelling and an engine, so what misleads the model
    on one misleads it on the next. Taking them as independent would shrink the range to nothing.
    """

    pages: int = 0
    judged: int = 0
    poor: int = 0
    # These four are of the judged pages alone.
    characters: int = 0
    errors: float = 0
    fewest_errors: float = 0
    most_errors: float = 0

    @classmethod
    def of_page(cls, estimate: Estimate) -> Self:
        if estimate.cer is None:
            return cls(pages=1)
        length, rates = estimate.characters, (estimate.cer, estimate.low, estimate.high)
        errors = (length * (rate or 0) for rate in rates)
        return cls(1, 1, int(estimate.cer > POOR), length, *errors)

    @classmethod
    def of(cls, parts: Iterable["Total"]) -> Self:
        parts = list(parts)
        return cls(*(sum(getattr(part, name) for part in parts) for name in COUNTS))

    @property
    def cer(self) -> float | None:
        return self._rate(self.errors)

    @property
    def low(self) -> float | None:
        return self._rate(self.fewest_errors)

    @property
    def high(self) -> float | None:
        return self._rate(self.most_errors)

    @property
    def is_poor(self) -> bool:
        return (self.cer or 0) > POOR

    @property
    def unjudged(self) -> int:
        return self.pages - self.judged

    def _rate(self, errors: float) -> float | None:
        return errors / self.characters if self.characters else None


COUNTS = tuple(field.name for field in fields(Total))


def spans_of(page_count: int) -> list[range]:
    """The numbers of the pages that are judged together. Even, so that none is left alone."""
    count = max(1, math.ceil(page_count / SPAN_PAGES))
    edges = (1 + page_count * step // count for step in range(count + 1))
    return [range(*pair) for pair in pairwise(edges)]


def span_around(number: int, page_count: int) -> range:
    return next((one for one in spans_of(page_count) if number in one), range(number, number + 1))
