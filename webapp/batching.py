"""Cuts a long list into parts, since a query takes only so many parameters."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

Value = TypeVar("Value")

BATCH = 500


def batches(values: Sequence[Value]) -> Iterator[Sequence[Value]]:
    return (values[start : start + BATCH] for start in range(0, len(values), BATCH))
