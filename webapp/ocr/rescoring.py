"""Scores a test set's outputs again, on a corrected truth, with later readers or other foldings."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace

from django.db import transaction

from engine.ocr.rules import Rules
from webapp.accounts.models import User
from webapp.ocr.models import TestRun, TestSet
from webapp.ocr.models.runs import NAMES
from webapp.ocr.tasks import start_scoring

KEPT = (*NAMES, "output_id", "timings_id", "ran")


def outdated_runs(test_set: TestSet) -> list[TestRun]:
    """The last report of each output and choice of foldings, if its truth or readers are old."""
    current = test_set.truth.pk
    return [run for run in _latest(_with_output(test_set)) if not _is_current(run, current)]


@transaction.atomic
def rescore(test_set: TestSet, *, by: User, foldings: Sequence[str] | None = None) -> list[TestRun]:
    """Give every output the report that it lacks on the current truth, with today's readers.

    With `foldings`, these take the place of the named foldings that each was filed with.
    """
    test_set = test_set.locked()
    if foldings is None:
        wanted = [_copy(old, old.rules) for old in outdated_runs(test_set)]
    else:
        wanted = _refolded(test_set, tuple(foldings))
    return [start_scoring(test_run, by) for test_run in wanted]


def current_report(test_run: TestRun, *, by: User) -> TestRun:
    """That of its output and foldings on the current truth, begun if need be. The set is locked."""
    (last,) = _latest(run for run in test_run.reports if _key(run) == _key(test_run))
    if _is_current(last, test_run.test_set.truth.pk):
        return last
    return start_scoring(_copy(last, last.rules), by)


def _refolded(test_set: TestSet, foldings: tuple[str, ...]) -> list[TestRun]:
    runs, current = _with_output(test_set), test_set.truth.pk
    scored = {_key(run) for run in runs if _is_current(run, current)}
    wanted = (
        _copy(run, asdict(replace(Rules.from_record(run.rules), foldings=foldings))) for run in runs
    )
    return [run for run in _latest(wanted) if _key(run) not in scored]


def _is_current(run: TestRun, truth_id: int) -> bool:
    return run.truth_id == truth_id and not run.has_earlier_readers


def _with_output(test_set: TestSet) -> list[TestRun]:
    """In order of filing. An engine that has not finished has no output yet."""
    runs = test_set.test_runs.exclude(ran__has_key="key", output__is_read=False)
    runs = runs.exclude(output__is_read=False, output__original=None)
    return list(runs.order_by("output", "id"))


def _latest(runs: Iterable[TestRun]) -> Iterable[TestRun]:
    return {_key(run): run for run in runs}.values()


def _key(run: TestRun) -> tuple[int, tuple[str, ...]]:
    return run.output_id, Rules.from_record(run.rules).foldings


def _copy(old: TestRun, rules: dict[str, object]) -> TestRun:
    return TestRun(
        test_set=old.test_set, rules=rules, **{name: getattr(old, name) for name in KEPT}
    )
