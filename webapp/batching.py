"""Cuts a long list into parts, since a query takes only so many parameters."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

Value = TypeVar("Value")

BATCH = 500


def batches(values: Sequence[Value]) -> Iterator[Sequence[Value]]:
    return (values[start : start + BATCH] for start in range(0, len(values), BATCH))


def in_batches(values: Iterable[Value], size: int) -> Iterator[list[Value]]:
    """Of a stream, which is never held whole."""
    rest = iter(values)
    return iter(lambda: list(islice(rest, size)), [])
