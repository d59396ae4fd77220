"""Indexes for a collection's long lists."""

from collections.abc import Mapping, Sequence

from django.db.models import Index


def list_indexes(orders: Mapping[str, Sequence[str]], filtered: Sequence[str]) -> list[Index]:
    """By name, one for each order of a list, ending with every column that it is filtered by.

    Any filter in any order is then counted and paged in one index, without reading the table's
    wide rows. SQLite has no INCLUDE, so those columns are part of the key.
    """
    indexes = []
    for name, order in orders.items():
        ordered = {field.removeprefix("-") for field in order}
        rest = [field for field in filtered if field not in ordered]
        indexes.append(Index(name=name, fields=["collection", *order, *rest]))
    return indexes
