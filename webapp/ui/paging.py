"""Pages of lists that may be millions of rows long."""

from typing import Any

from django.core import paginator
from django.db.models import QuerySet
from django.db.models.sql.datastructures import Join


class Paginator(paginator.Paginator):
    """Finds a page's keys first, which an index alone can do, and then fetches only those rows.

    A plain OFFSET would read, join and annotate every row that it passes over.
    """

    def page(self, number: Any) -> paginator.Page:
        page = super().page(number)
        if isinstance(rows := self.object_list, QuerySet) and _is_one_row_a_key(rows):
            keys = _keys(rows, page)
            unfiltered = rows.order_by()
            # Filtering again would repeat a search, and tempt the planner away from the key.
            unfiltered.query.clear_where()
            found = unfiltered.in_bulk(keys)
            page.object_list = [found[key] for key in keys if key in found]
        return page


def _keys(rows: QuerySet, page: paginator.Page) -> list[Any]:
    """Counted off from the nearer end of the list."""
    keys, count = rows.values_list("pk", flat=True), page.paginator.count
    start, stop = (page.number - 1) * page.paginator.per_page, page.end_index()
    if start > count / 2 and _has_no_ties(rows):
        return list(keys.reverse()[count - stop : count - start])[::-1]
    return list(keys[start:stop])


def _has_no_ties(rows: QuerySet) -> bool:
    """Otherwise its order read backwards might not be its order reversed."""
    if order := rows.query.order_by:
        return order[-1] == "pk"
    # Each of our models' own orders is complete.
    return rows.ordered


def _is_one_row_a_key(rows: QuerySet) -> bool:
    """Whether these are whole objects, whose values do not depend on the filters."""
    query = rows.query
    joined: list[Any] = [
        one.join_field for one in query.alias_map.values() if isinstance(one, Join)
    ]
    return query.default_cols and not (
        query.group_by
        or query.distinct
        or query.combinator
        or query.is_sliced
        or any(field.one_to_many for field in joined)
    )
