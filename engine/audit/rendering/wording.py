"""How estimates are written. None is given more finely than it can be known."""

from engine.audit.estimates import Estimate
from engine.audit.report import RatedPage
from engine.audit.totals import Total


def rate(cer: float | None) -> str:
    return "–" if cer is None else f"{cer:.1%}"


def span(rated: Total | RatedPage | Estimate) -> str:
    return "–" if rated.cer is None else f"{rate(rated.low)} to {rate(rated.high)}"


def share(fraction: float | None) -> str:
    """A few pages in a million are not rounded away."""
    if fraction is None:
        return "–"
    if 0 < fraction < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < fraction < 1 else f"{fraction:.0%}"
