from dataclasses import dataclass


@dataclass(frozen=True)
class Bar:
    """One row of the `bar_chart` tag: `text` is `value` as the reader should see it."""

    label: str
    value: float
    text: str
    url: str = ""
