"""The figures that head a report, for any number of test runs in one query."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Count, QuerySet, Sum

from engine.ocr.counts import COUNT_NAMES, Counts, total
from engine.ocr.scoring import Problem
from webapp.documents.models import Outcome
from webapp.ocr.models import UNSCORED, PageResult, TestRun, TextUpload


@dataclass
class Report:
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
        left_out = self.problems.keys() & {Problem.UNREADABLE_TRUTH, Problem.AMBIGUOUS_TRUTH}
        return self.counts is not None and not self.unscored_pages and not left_out

    @property
    def flags(self) -> list[tuple[Problem, int]]:
        return [
            (problem, self.problems[problem]) for problem in Problem if problem in self.problems
        ]


def all_test_runs() -> QuerySet[TestRun]:
    return TestRun.objects.select_related("test_set", "truth", "run")


def reports_of(test_runs: Iterable[TestRun]) -> list[Report]:
    reports = {test_run.pk: Report(test_run) for test_run in test_runs}
    groups: Iterable[Any] = (
        PageResult.objects.filter(test_run__in=reports)
        .values("test_run", "problem")
        .annotate(
            pages=Count("id"),
            scored=Count("truth_chars"),
            unscored=Count("id", filter=UNSCORED),
            **{f"all_{name}": Sum(name, default=0) for name in COUNT_NAMES},
        )
    )
    for group in groups:
        report = reports[group["test_run"]]
        report.sums = total([report.sums, Counts(*(group[f"all_{n}"] for n in COUNT_NAMES))])
        report.scored_pages += group["scored"]
        report.unscored_pages += group["unscored"]
        if group["problem"]:
            report.problems[Problem(group["problem"])] = group["pages"]
    return list(reports.values())


def report_of(test_run: TestRun) -> Report:
    return reports_of([test_run])[0]


def outcome_counts(upload: TextUpload) -> list[tuple[Outcome, int]]:
    counts = Counter(upload.files.values_list("outcome", flat=True))
    return [(outcome, counts[outcome]) for outcome in Outcome if counts[outcome]]
