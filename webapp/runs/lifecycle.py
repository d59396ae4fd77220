"""How a run starts, moves from stage to stage, and is cancelled or retried.

Every change locks the run's row first, so that two workers cannot both miss that a stage is over.
"""

import logging
import math
from collections.abc import Iterable, Sequence
from typing import Any

from django.db import OperationalError, connection, transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

from engine.errors import InputError, describe_unexpected
from webapp.accounts.models import User
from webapp.batching import in_batches
from webapp.collections.models import Collection
from webapp.runs.broker import send_message
from webapp.runs.lanes import first_lane, waits_for
from webapp.runs.models import (
    RETRYABLE,
    UNFINISHED,
    UNSUCCESSFUL,
    Item,
    ItemState,
    Run,
    RunState,
    Stage,
)
from webapp.runs.tasks import NewItem, Task, WaveTask, task_named
from webapp.runs.waves import KEY as WAVES
from webapp.runs.waves import Waves
from webapp.ui.outages import outage_behind

logger = logging.getLogger(__name__)

INSERT_BATCH = 1000
# What an ended stage has done, whether or not it went in waves.
ALL_WAVES = math.inf


@transaction.atomic
def start_run(
    collection: Collection,
    title: str,
    tasks: Sequence[type[Task]],
    *,
    by: User | None,
    options: dict[str, Any] | None = None,
    result_url: str = "",
    is_open: bool = False,
    is_background: bool = False,
) -> Run:
    """Queue a run with one stage for each task, and plan the first."""
    run = collection.runs.create(
        title=title,
        started_by=by,
        options=options or {},
        result_url=result_url,
        is_open=is_open,
        is_background=is_background,
    )
    Stage.objects.bulk_create(Stage(run=run, task_name=one.name, label=one.label) for one in tasks)
    move_on(run)
    send_message(run.pk)
    return run


def lock_run(run_id: int) -> Run:
    return Run.objects.select_for_update().get(pk=run_id)


def add_items(stage: Stage, items: Iterable[NewItem]) -> int:
    """Add to a stage that is under way: from a task's `store`, or to a locked, open run."""
    all_long = task_named(stage.task_name).is_long
    if isinstance(items, QuerySet):
        return _add_from_query(stage, items, all_long)
    rows = (
        Item(stage=stage, label=item.label, data=item.data, is_long=all_long or item.is_long)
        for item in items
    )
    return sum(len(Item.objects.bulk_create(batch)) for batch in in_batches(rows, INSERT_BATCH))


def _add_from_query(stage: Stage, rows: QuerySet, is_long: bool) -> int:
    """Inside the database: a million rows would keep SQLite's other writers waiting a minute."""
    query, parameters = rows.query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {Item._meta.db_table} "
            "(stage_id, is_long, state, attempts, error, label, data) "
            f"SELECT %s, %s, %s, 0, '', planned.* FROM ({query}) AS planned",
            [stage.pk, is_long, ItemState.QUEUED.value, *parameters],
        )
        return cursor.rowcount


def has_unfinished_items(stage: Stage) -> bool:
    return Item.objects.filter(stage=stage, state__in=UNFINISHED).exists()


@transaction.atomic
def close_run(run: Run) -> None:
    run = lock_run(run.pk)
    if run.is_open:
        run.is_open = False
        run.save(update_fields=["is_open"])
        move_on(run)
        send_message(run.pk)


def move_on(run: Run) -> None:
    """End each stage of a locked run that has nothing left to do, and begin those that can."""
    stages, waves = list(run.stages.all()), Waves.of(run)
    # How many waves each has done.
    done: dict[Stage, float] = {}
    for stage in stages:
        ready = min((done[one] for one in done if waits_for(stage, one)), default=ALL_WAVES)
        if stage.ended_at or not ready:
            done[stage] = ALL_WAVES if stage.ended_at else 0
            continue
        waves = waves or _cut_waves(run, stages, stage)
        if waves and stage.task_name in waves.planned:
            done[stage] = _move_in_waves(run, stage, waves, ready)
        else:
            done[stage] = ALL_WAVES if ready == ALL_WAVES and _move_whole(run, stage) else 0
        if not run.is_active:
            # It has failed, perhaps while other stages were under way.
            _cancel_unfinished(run)
            return
    if all(stage.ended_at for stage in stages):
        _end(run, RunState.FINISHED)
        for stage in stages:
            task_named(stage.task_name).finished(run)


def _move_whole(run: Run, stage: Stage) -> bool:
    """Whether the stage has ended."""
    is_busy = has_unfinished_items(stage) if stage.began_at else _plan(run, stage)
    if not run.is_active:
        return False
    is_over = not (is_busy or run.is_open)
    must_succeed = is_over and task_named(stage.task_name).is_essential
    if must_succeed and (failed := stage.items.filter(state__in=UNSUCCESSFUL).first()):
        _end(run, RunState.FAILED, failed.error)
        is_over = False
    _note_begun(stage, has_ended=is_over)
    return is_over


def _may_go_in_waves(stage: Stage) -> bool:
    return isinstance(task_named(stage.task_name), WaveTask)


def _cut_waves(run: Run, stages: Sequence[Stage], ready: Stage) -> Waves | None:
    """When the first of the stages that can go in waves is about to begin."""
    able = list(filter(_may_go_in_waves, stages))
    task = task_named(ready.task_name)
    if not isinstance(task, WaveTask) or len(able) < 2 or any(one.began_at for one in able):
        return None
    if (waves := task.waves(run)) is None or len(waves) < 2:
        return None
    waves.planned = {stage.task_name: 0 for stage in able}
    waves.save(run)
    return waves


def _move_in_waves(run: Run, stage: Stage, waves: Waves, ready: float) -> float:
    """Given how many waves the stages that it waits for have done, says how many it has."""
    name, is_busy = stage.task_name, bool(stage.began_at) and has_unfinished_items(stage)
    while not is_busy and waves.planned[name] < min(ready, len(waves)):
        run.wave = waves.next_for(name)
        is_busy = _plan(run, stage)
        run.wave = None
        if not run.is_active:
            return 0
        waves.planned[name] += 1
        waves.save(run)
        _note_begun(stage, has_ended=False)
    if is_busy or waves.planned[name] < len(waves):
        return waves.planned[name] - is_busy
    _note_begun(stage, has_ended=True)
    return ALL_WAVES


def _note_begun(stage: Stage, *, has_ended: bool) -> None:
    times = ["began_at"] * (not stage.began_at) + ["ended_at"] * has_ended
    for name in times:
        setattr(stage, name, Now())
    stage.save(update_fields=times)


def stages_in_turn(run: Run) -> list[Stage]:
    """Those under way, in the order in which their items are taken: the earliest wave first."""
    planned = waves.planned if (waves := Waves.of(run)) else {}
    stages = run.stages.filter(began_at__isnull=False, ended_at=None)
    return sorted(stages, key=lambda one: (planned.get(one.task_name, 0), first_lane(one)))


def _plan(run: Run, stage: Stage) -> bool:
    """Whether it has anything to do. A plan that fails ends the run."""
    try:
        with transaction.atomic():
            return add_items(stage, task_named(stage.task_name).plan(run)) > 0
    except InputError as refusal:
        _end(run, RunState.FAILED, str(refusal))
    except Exception as error:
        if isinstance(error, OperationalError) and outage_behind(error):
            raise
        logger.exception("Could not plan %s for run %s", stage, run.pk)
        _end(run, RunState.FAILED, describe_unexpected(error))
    return False


def _end(run: Run, state: RunState, error: str = "") -> None:
    Run.objects.filter(pk=run.pk).update(
        state=state, error=error, is_open=False, is_paused=False, ended_at=Now()
    )
    run.refresh_from_db()


def _cancel_unfinished(run: Run) -> None:
    unfinished = Item.objects.filter(stage__run=run, state__in=UNFINISHED)
    unfinished.update(state=ItemState.CANCELLED, worker=None)


@transaction.atomic
def cancel_run(run: Run) -> None:
    """Stop the run. What it has stored stays; what is being computed is thrown away."""
    run = lock_run(run.pk)
    if not run.is_active:
        raise InputError("This run has already ended.")
    _cancel_unfinished(run)
    _end(run, RunState.CANCELLED)
    for stage in run.stages.all():
        task_named(stage.task_name).cancelled(run)


@transaction.atomic
def pause_run(run: Run, *, is_paused: bool) -> None:
    """Or let it go on. The items that are under way are finished."""
    run = lock_run(run.pk)
    if not run.is_active:
        raise InputError("This run has already ended.")
    if not run.is_background:
        raise InputError("Only work in the background can be paused. Cancel this run instead.")
    run.is_paused = is_paused
    run.save(update_fields=["is_paused"])


def stage_to_retry(run: Run) -> Stage | None:
    """The first stage of an ended run in which another try could get further."""
    if run.is_active:
        return None
    for stage in run.stages.all():
        if stage.items.filter(state__in=RETRYABLE).exists():
            return stage
        if stage.ended_at is None:
            is_cut_short = run.state == RunState.CANCELLED or _may_go_in_waves(stage)
            return stage if stage.began_at is None or is_cut_short else None
    return None


@transaction.atomic
def retry_run(run: Run) -> None:
    """Queue the failed and cancelled items again. Later stages are planned afresh."""
    run = lock_run(run.pk)
    stage = stage_to_retry(run)
    if stage is None:
        raise InputError("This run has nothing to retry.")
    stage.items.filter(state__in=RETRYABLE).update(state=ItemState.QUEUED, attempts=0, error="")
    Stage.objects.filter(pk=stage.pk).update(ended_at=None)
    later = run.stages.filter(pk__gt=stage.pk)
    Item.objects.filter(stage__in=later).delete()
    later.update(began_at=None, ended_at=None)
    if (waves := Waves.of(run)) and stage.task_name in waves.planned:
        waves.restart_after(stage.task_name)
        waves.save(run)
    else:
        # An earlier stage may yet add subjects.
        run.options.pop(WAVES, None)
    run.state, run.error, run.ended_at = RunState.QUEUED, "", None
    run.is_cleared = False
    run.save()
    for each in run.stages.all():
        task_named(each.task_name).retried(run)
    move_on(run)
    send_message(run.pk)
