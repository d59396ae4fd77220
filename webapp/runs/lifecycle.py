"""How a run starts, moves from stage to stage, and is cancelled or retried.

Every change locks the run's row first, so that two workers cannot both miss that a stage is over.
"""

import logging
from collections.abc import Iterable, Sequence
from itertools import groupby, islice
from typing import Any

from django.db import OperationalError, connection, transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

from engine.errors import InputError, describe_unexpected
from webapp.accounts.models import User
from webapp.collections.models import Collection
from webapp.runs.broker import send_message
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
    count = 0
    while batch := list(islice(rows, INSERT_BATCH)):
        count += len(Item.objects.bulk_create(batch))
    return count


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


def move_on(run: Run, idle: Stage | None = None) -> None:
    """End each stage of a locked run that has nothing left to do, and begin the next.

    `idle` is one that is already known to have no unfinished items.
    """
    stages = list(run.stages.all())
    for in_waves, neighbours in groupby(stages, _may_go_in_waves):
        group = list(neighbours)
        unended = [stage for stage in group if not stage.ended_at]
        if in_waves and unended and (waves := Waves.of(run) or _cut_waves(run, group)):
            if not _move_in_waves(run, unended, waves):
                return
        elif not all(_move_whole(run, stage, is_idle=stage == idle) for stage in unended):
            return
    _end(run, RunState.FINISHED)
    for stage in stages:
        task_named(stage.task_name).finished(run)


def _move_whole(run: Run, stage: Stage, *, is_idle: bool) -> bool:
    """Whether the stage has ended."""
    task, times = task_named(stage.task_name), {}
    if stage.began_at:
        is_busy = not is_idle and has_unfinished_items(stage)
    else:
        is_busy, times = _plan(run, stage), {"began_at": Now()}
        if not run.is_active:
            return False
    if is_busy or run.is_open:
        _note(stage, times)
        return False
    if task.is_essential and (failed := stage.items.filter(state__in=UNSUCCESSFUL).first()):
        _note(stage, times)
        _end(run, RunState.FAILED, failed.error)
        return False
    _note(stage, times | {"ended_at": Now()})
    return True


def _may_go_in_waves(stage: Stage) -> bool:
    return isinstance(task_named(stage.task_name), WaveTask)


def _cut_waves(run: Run, stages: Sequence[Stage]) -> Waves | None:
    task = task_named(stages[0].task_name)
    if stages[0].began_at or not stages[1:] or not isinstance(task, WaveTask):
        return None
    if (waves := task.waves(run)) is None or len(waves) < 2:
        return None
    waves.planned = {stage.task_name: 0 for stage in stages}
    return waves


def _move_in_waves(run: Run, stages: Sequence[Stage], waves: Waves) -> bool:
    """Whether they have all ended."""
    # How many waves the stages before have done.
    ready = len(waves)
    for stage in stages:
        name = stage.task_name
        is_busy = bool(stage.began_at) and has_unfinished_items(stage)
        while not is_busy and waves.planned[name] < ready and run.is_active:
            run.wave = waves.next_for(name)
            is_busy = _plan(run, stage)
            run.wave = None
            waves.planned[name] += run.is_active
        ready = waves.planned[name] - is_busy
        times = {"began_at": Now()} if waves.planned[name] and not stage.began_at else {}
        _note(stage, times | {"ended_at": Now()} if ready == len(waves) else times)
    waves.save(run)
    if not run.is_active:
        # A plan has failed while other stages were under way.
        _cancel_unfinished(run)
    return ready == len(waves)


def _note(stage: Stage, times: dict[str, Now]) -> None:
    if times:
        Stage.objects.filter(pk=stage.pk).update(**times)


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
