"""What an audit has found, as the site and the command both give it to be shown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import groupby
from statistics import fmean
from typing import NamedTuple

from engine.audit.rereading import Gain
from engine.audit.totals import Total
from engine.text.languages import language_label

# A longer volume's pages share their bars.
STRIP_BARS = 100
# A file names every volume to redo, but to stay small it draws and lists only so many.
MOST_STRIPS = 200
MOST_WORST_PAGES = 50
MOST_GROUPS = 30


class Bar(NamedTuple):
    """Neighbouring pages in a volume's strip."""

    first: int
    last: int
    # Of those that were judged; None if none was.
    mean: float | None
    worst: float | None
    worst_number: int


@dataclass(frozen=True)
class Volume:
    name: str
    page_count: int
    total: Total
    strip: Sequence[Bar] = ()
    pages_with_lost_lines: int = 0
    gain: Gain | None = None
    # Every `url` is empty in a file.
    url: str = ""


class RatedPage(NamedTuple):
    volume: str
    number: int
    language: str
    cer: float | None
    low: float | None
    high: float | None
    lost_count: int
    reason: str = ""
    url: str = ""


class Group(NamedTuple):
    label: str
    total: Total
    url: str = ""


class Region(NamedTuple):
    """Body text, footnotes or tables."""

    label: str
    characters: int
    errors: float

    @property
    def cer(self) -> float:
        return min(1, self.errors / self.characters)


class LeftOut(NamedTuple):
    reason: str
    pages: int
    url: str = ""


@dataclass(frozen=True, kw_only=True)
class Audit:
    title: str
    made_on: date
    total: Total
    # The worst first. There may be more, and more to redo, than are given.
    volumes: Sequence[Volume]
    volume_count: int
    redo_count: int
    worst_pages: Sequence[RatedPage]
    # By what the groups are of: "language".
    breakdowns: Mapping[str, Sequence[Group]]
    regions: Sequence[Region] = ()
    # The pages that have no estimate.
    left_out: Sequence[LeftOut] = ()
    # The files that could not be read, each with the reason.
    failures: Sequence[tuple[str, str]] = ()
    # On a site, the addresses of its lists of "volumes" and "pages".
    lists: Mapping[str, str] = field(default_factory=dict)


def strip_of(rates: Sequence[tuple[int, float | None]], page_count: int) -> list[Bar]:
    """From the number and the rate of each OCRed page, in order."""
    bars = []
    for _, own in groupby(rates, key=lambda page: (page[0] - 1) * STRIP_BARS // page_count):
        pages = list(own)
        first, last = pages[0][0], pages[-1][0]
        judged = {number: cer for number, cer in pages if cer is not None}
        worst = max(judged, key=judged.__getitem__, default=first)
        mean = fmean(judged.values()) if judged else None
        bars.append(Bar(first, last, mean, judged.get(worst), worst))
    return bars


def worst_first(groups: Sequence[Group]) -> list[Group]:
    return sorted(groups, key=lambda one: (one.total.cer is None, -(one.total.cer or 0), one.label))


def label_of_language(language: str) -> str:
    return language_label(language) or "Not known"


def label_of_engine(engine: str) -> str:
    return engine or "Not stated"
