"""A test run's report: its verdict, its figures with their intervals, and where the errors lie."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter

from engine.ocr.checklist import Check
from engine.ocr.counts import COUNT_NAMES, Counts, accuracy, total
from engine.ocr.intervals import Interval, interval, resampled_sums
from engine.ocr.levels import Levels, Verdict
from engine.ocr.measures import Measures, summed
from engine.ocr.rules import Rules
from engine.ocr.scoring import Fault, Problem
from engine.reading.names import natural_key

WORST_PAGES = 10
# The truth's pages that these leave out make a report incomplete.
TRUTH_PROBLEMS = frozenset(
    {
        Problem.UNREADABLE_TRUTH,
        Problem.AMBIGUOUS_TRUTH,
        Problem.MISNAMED_SCAN,
        Problem.AWAITING_CHECKING,
        Problem.NOT_IN_THIS_RUN,
    }
)

as_row = attrgetter(*COUNT_NAMES)


@dataclass(frozen=True)
class ScoredPage:
    """A line of a report. A page that is left out has no measures.

    The normalised texts are needed only to show the worst pages' differences in an HTML file.
    """

    name: str
    measures: Measures | None
    fault: Fault | None = None
    conditions: Mapping[str, str] = field(default_factory=dict)
    seconds: float | None = None
    truth: str = ""
    output: str = ""

    @property
    def counts(self) -> Counts:
        return self.measures.counts if self.measures else Counts()

    @property
    def is_unscored(self) -> bool:
        """Whether nothing is wrong with the files, but the work was cancelled or failed."""
        return self.measures is None and (self.fault is None or self.fault.problem.is_all_wrong)


@dataclass(frozen=True)
class Speed:
    """The engine's speed, on the pages that have a timing."""

    pages: int
    seconds: float
    accurate_chars: int

    @property
    def acps(self) -> float:
        return self.accurate_chars / self.seconds


@dataclass(frozen=True)
class Group:
    """Scored pages taken together: all of a run's, or those that share a condition's value."""

    pages: Sequence[ScoredPage]
    value: str = ""

    @cached_property
    def counts(self) -> Counts:
        return total(page.counts for page in self.pages)

    @cached_property
    def speed(self) -> Speed | None:
        timed = [page for page in self.pages if page.seconds is not None]
        seconds = sum(page.seconds or 0 for page in timed)
        counts = total(page.counts for page in timed)
        accurate_chars = max(0, counts.truth_chars - counts.char_errors)
        return Speed(len(timed), seconds, accurate_chars) if seconds else None

    def interval(self, rate: str) -> Interval | None:
        """`rate` names a property of `Counts`."""
        return interval(getattr(counts, rate) for counts in self._resamples)

    @cached_property
    def _resamples(self) -> list[Counts]:
        rows = [as_row(page.counts) for page in self.pages]
        return [Counts(*sums) for sums in resampled_sums(rows)]

    @cached_property
    def char_interval(self) -> Interval | None:
        """For a breakdown, which may have hundreds of groups and needs no other interval."""
        rows = [(page.counts.truth_chars, page.counts.char_errors) for page in self.pages]
        return interval(accuracy(*sums) for sums in resampled_sums(rows))


@dataclass(frozen=True)
class Report:
    """Each part is worked out when it is first asked for."""

    pages: Sequence[ScoredPage]
    totals: Measures
    title: str
    truth: str
    rules: Rules
    levels: Levels
    # Of the engine's version, where the site keeps one.
    checklist: Sequence[Check] = ()
    # What a reader of its HTML file should know of how it came about.
    notes: Sequence[str] = ()

    @cached_property
    def scored(self) -> Group:
        return Group([page for page in self.pages if page.measures])

    @property
    def counts(self) -> Counts:
        return self.totals.counts

    @cached_property
    def problems(self) -> dict[Problem, int]:
        found = Counter(page.fault.problem for page in self.pages if page.fault)
        return {problem: found[problem] for problem in Problem if problem in found}

    @property
    def unscored_pages(self) -> int:
        return sum(page.is_unscored for page in self.pages)

    @property
    def is_complete(self) -> bool:
        """Whether the figures cover every page of the ground truth."""
        left_out = self.problems.keys() & TRUTH_PROBLEMS
        return bool(self.scored.pages) and not left_out and not self.unscored_pages

    @property
    def verdict(self) -> Verdict:
        return self.levels.verdict(self.counts, self.is_complete)

    @cached_property
    def conditions(self) -> list[str]:
        named = (name for page in self.scored.pages for name in page.conditions)
        return list(dict.fromkeys(named))

    @cached_property
    def varied_conditions(self) -> list[str]:
        """Those that tell some pages from others."""
        return [name for name in self.conditions if len(self.breakdown(name)) > 1]

    def breakdown(self, condition: str) -> list[Group]:
        """A group for each value. Pages with no value come last, so the groups add up."""
        by_value = defaultdict(list)
        for page in self.scored.pages:
            by_value[page.conditions.get(condition, "")].append(page)
        values = sorted(by_value, key=lambda value: (not value, natural_key(value)))
        return [Group(by_value[value], value) for value in values]

    @cached_property
    def worst_pages(self) -> list[ScoredPage]:
        wrong = (page for page in self.scored.pages if page.counts.char_errors)
        return heapq.nlargest(WORST_PAGES, wrong, key=_errors_per_character)


def build_report(
    pages: Iterable[ScoredPage],
    *,
    title: str = "",
    truth: str = "",
    rules: Rules | None = None,
    levels: Levels | None = None,
    totals: Measures | None = None,
    checklist: Sequence[Check] = (),
) -> Report:
    """`title` names the run, and `truth` the ground truth with its version.

    Given `totals`, the sum of all the pages' measures, each page needs only its counts.
    """
    pages = list(pages)
    totals = totals or summed([page.measures for page in pages if page.measures])
    return Report(pages, totals, title, truth, rules or Rules(), levels or Levels(), checklist)


def _errors_per_character(page: ScoredPage) -> float:
    return page.counts.char_errors / max(1, page.counts.truth_chars)
