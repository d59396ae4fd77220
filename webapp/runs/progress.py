"""How far runs have got, in a fixed number of queries."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Count
from django.utils import timezone

from webapp.room import is_data_disk_full
from webapp.runs.leases import is_anyone_waiting, live_workers
from webapp.runs.models import UNFINISHED, UNSUCCESSFUL, Item, ItemState, Run, RunState, Stage
from webapp.runs.tasks import task_named
from webapp.runs.waves import Waves

# Earlier than this, an estimate of the time left is mostly start-up cost.
ESTIMATE_AFTER = timedelta(seconds=5)
IN_WAVES = "Analysing documents"


@dataclass(frozen=True)
class StageProgress:
    stage: Stage
    counts: Counter[str]

    @property
    def label(self) -> str:
        return self.stage.label

    @property
    def total(self) -> int:
        return self.counts.total()

    @property
    def done(self) -> int:
        return self.counts[ItemState.DONE]

    @property
    def failed(self) -> int:
        return sum(self.counts[state] for state in UNSUCCESSFUL)

    @property
    def left(self) -> int:
        return sum(self.counts[state] for state in UNFINISHED)

    @property
    def settled(self) -> int:
        return self.done + self.failed

    @property
    def seconds_left(self) -> float | None:
        elapsed = timezone.now() - (self.stage.began_at or timezone.now())
        if not self.settled or not self.left or elapsed < ESTIMATE_AFTER:
            return None
        return elapsed.total_seconds() * self.left / self.settled


@dataclass(frozen=True)
class Progress:
    run: Run
    stages: list[StageProgress]
    worker_count: int

    @property
    def has_workers(self) -> bool:
        return self.worker_count > 0

    @property
    def current(self) -> StageProgress | None:
        unended = (stage for stage in self.stages if stage.stage.ended_at is None)
        current = next(unended, None) if self.run.is_active else None
        if current and (waves := Waves.of(self.run)) and current.stage.task_name in waves.planned:
            return self._through(waves)
        return current

    def _through(self, waves: Waves) -> StageProgress:
        """Its stages as one, since none of them knows yet how many items it will have."""
        stages = [one for one in self.stages if one.stage.task_name in waves.planned]
        unended = (one for one in stages if not one.stage.ended_at)
        waves_done = min(waves.planned[one.stage.task_name] - bool(one.left) for one in unended)
        # The items are read after the run, and may be of a wave that has been planned since.
        done = [0, *waves.counts][max(waves_done, 0)]
        counts = Counter[str]({ItemState.DONE: done, ItemState.QUEUED: waves.counts[-1] - done})
        first, last = stages[0].stage, stages[-1].stage
        stage = Stage(task_name=last.task_name, label=IN_WAVES, began_at=first.began_at)
        return StageProgress(stage, counts)

    @property
    def step(self) -> int:
        return 1 + sum(stage.stage.ended_at is not None for stage in self.stages)

    @property
    def failed(self) -> int:
        return sum(stage.failed for stage in self.stages)

    @property
    def seconds_left(self) -> float | None:
        """In the current stage. For a background run, once it has the workers to itself."""
        if (stage := self.current) and stage.settled and self.run.is_background:
            each_s = stage.stage.worked_s / stage.settled
            return each_s * stage.left / max(self.worker_count, 1)
        if self.current is None or self.run.is_open or self.waiting_for:
            return None
        return self.current.seconds_left

    @property
    def waiting_for(self) -> str:
        """Why an active run is not moving, or nothing if it is."""
        if self.current is None:
            return ""
        if self.run.is_paused:
            return "Paused."
        if is_data_disk_full():
            return "Waiting for room: the server's disk is full."
        if not self.has_workers:
            return "Waiting for a worker: none is running."
        if self.run.is_open and not self.current.left:
            return "Waiting for more files."
        is_idle = not self.current.counts[ItemState.RUNNING]
        if is_idle and self.run.is_background and is_anyone_waiting():
            return "Waiting for other work, which goes first."
        if self.run.state == RunState.QUEUED or (
            is_idle and task_named(self.current.stage.task_name).is_long
        ):
            return "Waiting for a free worker."
        return ""


def progress_of(runs: Iterable[Run]) -> list[Progress]:
    runs = list(runs)
    stages = list(Stage.objects.filter(run__in=runs))
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    items = Item.objects.filter(stage__in=stages).order_by()
    for stage_id, state, count in items.values_list("stage", "state").annotate(Count("id")):
        counts[stage_id][state] = count
    by_run = defaultdict(list)
    for stage in stages:
        by_run[stage.run_id].append(StageProgress(stage, counts[stage.pk]))
    worker_count = live_workers().count()
    return [Progress(run, by_run[run.pk], worker_count) for run in runs]
