"""Builds the engine's report, or its comparison of two, from stored page results."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from django.core.cache import cache
from django.db.models import QuerySet
from django.urls import reverse

from engine.errors import InputError
from engine.ocr.comparison import Comparison, compare_reports
from engine.ocr.counts import Counts
from engine.ocr.levels import Levels
from engine.ocr.measures import Measures, summed
from engine.ocr.rendering.html import Links
from engine.ocr.report import Report, ScoredPage, build_report
from engine.ocr.rules import Rules
from engine.ocr.scoring import Fault, Problem
from webapp.ocr.checklists import checklist_of
from webapp.ocr.models import PageResult, TestRun, TruthVersion

READ_BATCH = 200
KEPT_S = 24 * 3600
BIN_CHANGES = (TruthVersion.Change.BINNED, TruthVersion.Change.RESTORED)


def full_report(test_run: TestRun, with_worst_texts: bool = False) -> Report:
    """Raises InputError while the run is being scored."""
    if test_run.run.is_active:
        raise InputError(f"{test_run} is still being scored. Try again when that has ended.")
    counts, totals = _sums(test_run)
    report = build_report(
        _pages(test_run, counts),
        title=str(test_run),
        truth=f"{test_run.test_set}, {test_run.truth}",
        rules=Rules.from_record(test_run.rules),
        levels=Levels(**test_run.levels),
        totals=totals,
        checklist=checklist_of(test_run),
    )
    report = replace(report, notes=test_run.notes)
    return _with_worst_texts(report, test_run) if with_worst_texts else report


def compare_runs(first: TestRun, second: TestRun) -> Comparison:
    a, b = full_report(first), full_report(second)
    # A rescored run keeps its name, and two test sets can share one.
    if a.title == b.title:
        a, b = (replace(r, title=f"{r.title} (run {t.pk})") for r, t in ((a, first), (b, second)))
    if a.truth == b.truth and first.truth_id != second.truth_id:
        b = replace(b, truth="another test set of that name")
    if {page.name for page in a.scored.pages} != {page.name for page in b.scored.pages}:
        # The confusions must be added up again, on the common pages alone.
        a, b = _in_detail(a, _scored(first)), _in_detail(b, _scored(second))
    comparison = compare_reports(a, b)
    if first.reading != second.reading:
        warning = (
            f"The files of {(a if first.reading < second.reading else b).title} were read by an "
            "earlier release of Pressmark. Part of the difference may come from that, not the "
            "engines. Rescore it, and compare its new report."
        )
        comparison = replace(comparison, warnings=[warning, *comparison.warnings])
    return comparison


def links_of(test_run: TestRun, can_edit: bool = False) -> Links:
    ids = [test_run.test_set.collection_id, test_run.pk]
    set_ids = [ids[0], test_run.test_set_id]
    # Levels never reach a report on an earlier truth.
    can_judge = can_edit and test_run.truth == test_run.test_set.truth
    page_ids = dict(_scored(test_run).values_list("name", "pk"))
    return Links(
        page=lambda name: reverse("ocr:page", args=[*ids, page_ids[name]]),
        confusion=lambda truth, output: reverse(
            "ocr:places", args=ids, query={"truth": truth, "output": output}
        ),
        pages=lambda **query: reverse("ocr:report-pages", args=ids, query=query),
        breakdown=lambda condition: reverse("ocr:report", args=ids, query={"by": condition}),
        levels=reverse("ocr:set-levels", args=set_ids) if can_judge else "",
        conditions=reverse("ocr:truth-pages", args=set_ids) if can_edit else "",
    )


def _scored(test_run: TestRun) -> QuerySet[PageResult]:
    return test_run.pages.filter(truth_chars__isnull=False)


def _sums(test_run: TestRun) -> tuple[dict[int, Counts], Measures]:
    """Each page's counts by its id, and the sum of all measures: the slow part of a report."""
    # Results change if the run is retried, and then it ends anew, or if pages go to the bin.
    moves = test_run.test_set.truth_versions.filter(change__in=BIN_CHANGES).count()
    ended_at = test_run.run.ended_at
    key = f"ocr-sums:{test_run.pk}:{ended_at and ended_at.timestamp()}:{moves}"
    if sums := cache.get(key):
        return sums
    counts: dict[int, Counts] = {}

    def each_page() -> Iterable[Measures]:
        for pk, record in _scored(test_run).values_list("pk", "measures").iterator(READ_BATCH):
            measures = _without_differences(record)
            counts[pk] = measures.counts
            yield measures

    sums = counts, summed(each_page())
    cache.set(key, sums, KEPT_S)
    return sums


def _without_differences(record: Any) -> Measures:
    return Measures.from_record(record | {"differences": ()})


def _pages(test_run: TestRun, counts: dict[int, Counts]) -> Iterable[ScoredPage]:
    columns = ("pk", "name", "problem", "path", "reason", "page__conditions", "seconds")
    for pk, name, problem, path, reason, conditions, seconds in test_run.pages.values_list(
        *columns
    ):
        measures = Measures(counts[pk]) if pk in counts else None
        fault = Fault(Problem(problem), path, reason) if problem else None
        yield ScoredPage(name, measures, fault, conditions or {}, seconds)


def _in_detail(report: Report, results: QuerySet[PageResult]) -> Report:
    records = results.values_list("name", "measures").iterator(READ_BATCH)
    measures = {name: _without_differences(record) for name, record in records}
    pages = [replace(p, measures=measures[p.name]) if p.measures else p for p in report.pages]
    return replace(report, pages=pages)


def _with_worst_texts(report: Report, test_run: TestRun) -> Report:
    worst = _scored(test_run).filter(name__in=[page.name for page in report.worst_pages])
    results = {result.name: result for result in worst.select_related("truth", "output")}

    def whole(page: ScoredPage) -> ScoredPage:
        if not (page.measures and (result := results.get(page.name))):
            return page
        measures = Measures.from_record(result.measures or {})
        return replace(page, measures=measures, truth=result.truth_text, output=result.output_text)

    return replace(report, pages=list(map(whole, report.pages)))
