"""Two test runs compared on the pages that both have scored."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from engine.errors import InputError
from engine.ocr.conventions import errors_by_convention
from engine.ocr.counts import COUNT_NAMES, Counts
from engine.ocr.foldings import FOLDINGS
from engine.ocr.intervals import Interval, interval, resampled_sums
from engine.ocr.report import Report, as_row, build_report

# Of two equal engines, one wins all of five pages in more than one trial in twenty.
LEAST_PAGES_TO_JUDGE = 6
# A convention that explains this much of the gap between two runs puts their order in doubt.
DOUBTFUL_SHARE = 0.5


@dataclass(frozen=True)
class Change:
    """A rate in both runs, and the paired interval of the second minus the first."""

    first: float | None
    second: float | None
    interval: Interval | None

    @property
    def difference(self) -> float | None:
        return _difference(self.first, self.second)


@dataclass(frozen=True)
class PageChange:
    name: str
    first: Counts
    second: Counts

    @property
    def more_errors(self) -> int:
        return self.second.char_errors - self.first.char_errors


@dataclass(frozen=True)
class ConfusionChange:
    truth: str
    output: str
    first: int
    second: int

    @property
    def more_errors(self) -> int:
        return self.second - self.first


@dataclass(frozen=True)
class Comparison:
    """Both reports hold only the common pages. "Better" is always said of the second run."""

    first: Report
    second: Report
    pages: list[PageChange]
    warnings: list[str]

    def change(self, rate: str) -> Change:
        """`rate` names a property of `Counts`."""
        differences = (_difference(getattr(a, rate), getattr(b, rate)) for a, b in self._resamples)
        first, second = getattr(self.first.counts, rate), getattr(self.second.counts, rate)
        return Change(first, second, interval(differences))

    @property
    def outcome(self) -> str:
        """By character accuracy: "better", "worse", "same", or "unclear" if chance could do it."""
        if not self._changed_pages:
            return "same"
        spread = self.change("char_accuracy").interval
        is_few = self._changed_pages < LEAST_PAGES_TO_JUDGE
        if is_few or not spread or spread.low <= 0 <= spread.high:
            return "unclear"
        return "better" if spread.low > 0 else "worse"

    @property
    def why_unclear(self) -> str:
        """Empty for any other outcome."""
        if self.outcome != "unclear":
            return ""
        if self._changed_pages < LEAST_PAGES_TO_JUDGE:
            return (
                f"A verdict needs at least {LEAST_PAGES_TO_JUDGE} pages on which the runs differ, "
                f"however wide the gap, and they differ on {self._changed_pages}. "
                "Test more pages, or split a book by page."
            )
        return "The difference is no more than the choice of pages could explain."

    @property
    def _changed_pages(self) -> int:
        return sum(page.more_errors != 0 for page in self.pages)

    @property
    def better_pages(self) -> list[PageChange]:
        return [page for page in self.pages if page.more_errors < 0]

    @property
    def worse_pages(self) -> list[PageChange]:
        return [page for page in reversed(self.pages) if page.more_errors > 0]

    @cached_property
    def confusions(self) -> list[ConfusionChange]:
        """Those whose number changed, from the most reduced to the most increased."""
        first, second = self.first.totals.confusions, self.second.totals.confusions
        changes = (ConfusionChange(*key, first[key], second[key]) for key in sorted(first | second))
        return sorted((each for each in changes if each.more_errors), key=lambda c: c.more_errors)

    @cached_property
    def _resamples(self) -> list[tuple[Counts, Counts]]:
        # Both runs get the same draw of pages, so a page's own difficulty cancels out.
        rows = [as_row(page.first) + as_row(page.second) for page in self.pages]
        half = len(COUNT_NAMES)
        return [(Counts(*sums[:half]), Counts(*sums[half:])) for sums in resampled_sums(rows)]


def compare_reports(first: Report, second: Report) -> Comparison:
    """Raises InputError if the runs have no scored page in common."""
    counts = {page.name: page.counts for page in second.scored.pages}
    pages = [
        PageChange(page.name, page.counts, counts[page.name])
        for page in first.scored.pages
        if page.name in counts
    ]
    if not pages:
        raise InputError(
            "These runs have no scored page in common. Choose runs whose pages are named alike."
        )
    common = {page.name for page in pages}
    cut = _cut_to(first, common), _cut_to(second, common)
    return Comparison(
        *cut,
        sorted(pages, key=lambda page: page.more_errors),
        [*_warnings(first, second, len(common)), *_doubts(*cut)],
    )


def _cut_to(report: Report, names: Collection[str]) -> Report:
    pages = [page for page in report.scored.pages if page.name in names]
    totals = report.totals if len(pages) == len(report.scored.pages) else None
    return build_report(
        pages, title=report.title, truth=report.truth, rules=report.rules, totals=totals
    )


def _warnings(first: Report, second: Report, common_pages: int) -> list[str]:
    warnings = []
    if first.truth != second.truth:
        warnings.append(
            f"The runs were scored against different ground truth: {first.truth}, and "
            f"{second.truth}. Part of the difference may come from the truth, not the engines."
        )
    if not first.rules.folds_like(second.rules):
        warnings.append(
            "The runs were scored with different foldings, so they do not count the same things "
            "as errors."
        )
    for report in first, second:
        if not report.is_complete:
            warnings.append(f"{report.title} is incomplete: some ground truth was not scored.")
        warnings += (
            f"{problem.label} in {report.title}: {count:,}, {problem.consequence}."
            for problem, count in report.problems.items()
        )
        if apart := len(report.scored.pages) - common_pages:
            warnings.append(f"Pages that only {report.title} has are left out: {apart:,}.")
    return warnings


def _doubts(*reports: Report) -> Iterator[str]:
    ahead, behind = sorted(reports, key=lambda report: report.counts.char_errors)
    gap = behind.counts.char_errors - ahead.counts.char_errors
    fewer, more = (errors_by_convention(r.totals.confusions, r.rules) for r in (ahead, behind))
    for name, count in (more - fewer).most_common():
        if gap and count >= DOUBTFUL_SHARE * gap:
            yield (
                f"{behind.title} is {gap:,} {'error' if gap == 1 else 'errors'} behind, but would "
                f"gain about {count:,} from the folding “{FOLDINGS[name].label}”, which overlooks "
                "only a way of writing. Score both runs with it before choosing."
            )


def _difference(first: float | None, second: float | None) -> float | None:
    return None if first is None or second is None else second - first
