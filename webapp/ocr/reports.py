"""The figures that head a report, for any number of test runs in one query."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Count, QuerySet, Sum
from django.shortcuts import get_object_or_404

from engine.ocr.counts import Counts, total
from engine.ocr.levels import Levels, Verdict
from engine.ocr.report import TRUTH_PROBLEMS
from engine.ocr.scoring import Problem
from webapp.collections.models import Collection
from webapp.ocr.models import UNSCORED, PageResult, TestRun

# The counts that have a column of their own, which the database can add up.
SUMMED = ("truth_chars", "char_errors", "truth_words", "word_errors", "correct_words")


@dataclass
class Summary:
    """What a list shows of a report. `full_reports` builds the whole of one."""

    test_run: TestRun
    sums: Counts = field(default_factory=Counts)
    scored_pages: int = 0
    unscored_pages: int = 0
    problems: dict[Problem, int] = field(default_factory=dict)

    @property
    def counts(self) -> Counts | None:
        """None while work goes on, lest the first few pages be taken for the whole."""
        return self.sums if self.scored_pages and not self.test_run.run.is_active else None

    @property
    def is_complete(self) -> bool:
        """Whether the figures cover every page of the ground truth."""
        left_out = self.problems.keys() & TRUTH_PROBLEMS
        return self.counts is not None and not self.unscored_pages and not left_out

    @property
    def can_be_ranked(self) -> bool:
        """Whether it was scored on all the pages that another run on its truth could be."""
        return not self.unscored_pages and Problem.NOT_IN_THIS_RUN not in self.problems

    @property
    def verdict(self) -> Verdict | None:
        """None while work goes on."""
        if self.test_run.run.is_active:
            return None
        return Levels(**self.test_run.levels).verdict(self.sums, self.is_complete)

    @property
    def has_earlier_levels(self) -> bool:
        """Whether it passed or failed by other levels than its test set now requires."""
        levels = Levels(**self.test_run.levels), Levels(**self.test_run.test_set.levels)
        return self.verdict in (Verdict.PASS, Verdict.FAIL) and levels[0] != levels[1]

    @property
    def flags(self) -> list[tuple[Problem, int]]:
        return [
            (problem, self.problems[problem]) for problem in Problem if problem in self.problems
        ]


def all_test_runs() -> QuerySet[TestRun]:
    return TestRun.objects.select_related("test_set", "truth", "run")


def run_in(collection: Collection, test_run_id: int) -> TestRun:
    return get_object_or_404(all_test_runs(), test_set__collection=collection, pk=test_run_id)


def reports_of(test_runs: Iterable[TestRun]) -> list[Summary]:
    reports = {test_run.pk: Summary(test_run) for test_run in test_runs}
    groups: Iterable[Any] = (
        PageResult.objects.filter(test_run__in=reports)
        .values("test_run", "problem")
        .annotate(
            pages=Count("id"),
            scored=Count("truth_chars"),
            unscored=Count("id", filter=UNSCORED),
            **{f"all_{name}": Sum(name, default=0) for name in SUMMED},
        )
    )
    for group in groups:
        report = reports[group["test_run"]]
        sums = Counts(**{name: group[f"all_{name}"] for name in SUMMED})
        report.sums = total([report.sums, sums])
        report.scored_pages += group["scored"]
        report.unscored_pages += group["unscored"]
        if group["problem"]:
            report.problems[Problem(group["problem"])] = group["pages"]
    return list(reports.values())


def report_of(test_run: TestRun) -> Summary:
    return reports_of([test_run])[0]
