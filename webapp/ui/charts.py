from collections.abc import Mapping
from dataclasses import dataclass

from django.db.models import Count, Q, QuerySet


@dataclass(frozen=True)
class Bar:
    """One row of the `bar_chart` tag: `text` is `value` as the reader should see it."""

    label: str
    value: float
    text: str
    url: str = ""


def bars_by_state(rows: QuerySet, states: Mapping[str, tuple[str, Q]], url: str) -> dict[str, Bar]:
    """A bar for each state that some row is in, which leads to the list at `url` with those."""
    counts = rows.aggregate(
        **{state: Count("pk", filter=condition) for state, (_, condition) in states.items()}
    )
    return {
        state: Bar(states[state][0], count, f"{count:,}", f"{url}?state={state}")
        for state, count in counts.items()
        if count
    }
