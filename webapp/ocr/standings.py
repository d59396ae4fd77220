"""Ranks the test runs that can fairly be compared, and follows each engine through its versions."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.urls import reverse

from engine.export import TABLE_FORMATS
from engine.ocr.comparison import Comparison
from engine.ocr.rules import Rules
from webapp.ocr.full_reports import compare_runs
from webapp.ocr.models import TestRun, TestSet
from webapp.ocr.reports import Summary, all_test_runs, reports_of
from webapp.ui.charts import Bar


@dataclass(frozen=True)
class Standing:
    test_run: TestRun
    char_accuracy: float
    word_accuracy: float | None
    # None if pages went unscored, since such a figure may flatter.
    rank: int | None
    summary: Summary


@dataclass(frozen=True)
class Lead:
    """The best run against the second best."""

    leader: TestRun
    runner_up: TestRun
    comparison: Comparison


@dataclass(frozen=True)
class Placing:
    """A run among others, and the one to compare it with: the best of the rest."""

    rank: int
    among: int
    rival: TestRun


@dataclass(frozen=True)
class Step:
    """A run against another: the version that was filed before it, or the leader."""

    standing: Standing
    previous: Standing | None

    @property
    def gain(self) -> float | None:
        if self.previous is None:
            return None
        return self.standing.char_accuracy - self.previous.char_accuracy


@dataclass(frozen=True)
class History:
    """Runs of one engine with the same language and options."""

    steps: list[Step]

    @property
    def latest(self) -> TestRun:
        return self.steps[-1].standing.test_run

    @property
    def bars(self) -> list[Bar]:
        """Error rates, because accuracies near 100% would all look alike."""
        return [
            Bar(run.version or "No version", rate, f"{rate:.2%}", run.get_absolute_url())
            for step in self.steps
            for run, rate in [(step.standing.test_run, 1 - step.standing.char_accuracy)]
        ]


@dataclass(frozen=True)
class Board:
    """Runs with the same version of the truth, readers and foldings, in order of filing."""

    test_runs: list[TestRun]

    @property
    def id(self) -> int:
        return self.test_runs[0].pk

    @property
    def truth_version(self) -> int:
        return self.test_runs[0].truth.number

    @property
    def foldings(self) -> str:
        labels = Rules.from_record(self.test_runs[0].rules).folding_labels
        return f"folding {', '.join(labels).lower()}" if labels else "no foldings"

    @property
    def has_earlier_readers(self) -> bool:
        return self.test_runs[0].has_earlier_readers

    @property
    def terms(self) -> str:
        return self.foldings + (", read by an earlier release" if self.has_earlier_readers else "")

    @property
    def exports(self) -> dict[str, str]:
        route, test_set_id = "api:test-set-leaderboard-export", self.test_runs[0].test_set_id
        return {
            extension: reverse(route, args=[test_set_id, extension], query={"board": self.id})
            for extension in TABLE_FORMATS
        }

    def standings(self) -> list[Standing]:
        """The runs that have figures, best first. Equal runs share a rank."""
        scored = [
            (summary, summary.counts, accuracy)
            for summary in reports_of(self.test_runs)
            if summary.counts and (accuracy := summary.counts.char_accuracy) is not None
        ]
        ranked = sorted((a for summary, _, a in scored if summary.can_be_ranked), reverse=True)
        standings = [
            Standing(
                summary.test_run,
                accuracy,
                counts.word_accuracy,
                ranked.index(accuracy) + 1 if summary.can_be_ranked else None,
                summary,
            )
            for summary, counts, accuracy in scored
        ]
        return sorted(standings, key=lambda each: (each.rank is None, -each.char_accuracy))


def boards_of(test_set: TestSet) -> list[Board]:
    """Those on the newest truth first, and of them the fullest."""
    groups = defaultdict(list)
    for test_run in all_test_runs().filter(test_set=test_set).order_by("output", "id"):
        rules = Rules.from_record(test_run.rules)
        key = test_run.truth_id, test_run.reading, rules.foldings, frozenset(rules.table.items())
        groups[key].append(test_run)
    boards = map(Board, groups.values())
    return sorted(
        boards, key=lambda b: (-b.truth_version, b.has_earlier_readers, -len(b.test_runs))
    )


def board_with(boards: Sequence[Board], test_run_id: str) -> Board:
    """That of this run, or else the first."""
    holding = (each for each in boards for run in each.test_runs if str(run.pk) == test_run_id)
    return next(holding, boards[0])


def against_leader(standings: Sequence[Standing]) -> list[Step]:
    return [
        Step(each, standings[0] if place and each.rank else None)
        for place, each in enumerate(standings)
    ]


def lead_of(standings: Sequence[Standing]) -> Lead | None:
    ranked = [each.test_run for each in standings if each.rank]
    if len(ranked) < 2:
        return None
    return Lead(ranked[0], ranked[1], compare_runs(ranked[1], ranked[0]))


def placing_of(test_run: TestRun) -> Placing | None:
    board = board_with(boards_of(test_run.test_set), str(test_run.pk))
    ranks = {each.test_run: each.rank for each in board.standings() if each.rank}
    rival = next((each for each in ranks if each != test_run), None)
    return Placing(ranks[test_run], len(ranks), rival) if rival and test_run in ranks else None


def histories_of(standings: Sequence[Standing]) -> list[History]:
    """For each engine that has been filed more than once with the same options."""
    by_engine = defaultdict(list)
    for standing in sorted(standings, key=lambda each: each.test_run.output_id):
        if standing.rank:
            run = standing.test_run
            by_engine[run.engine.casefold(), run.options.casefold()].append(standing)
    return [
        History(list(map(Step, runs, [None, *runs])))
        for runs in by_engine.values()
        if len(runs) > 1
    ]
