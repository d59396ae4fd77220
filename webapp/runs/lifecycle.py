"""How a run starts, moves from stage to stage, and is cancelled or retried.

Every change locks the run's row first, so that two workers cannot both miss that a stage is over.
"""

import logging
from collections.abc import Iterable, Sequence
from itertools import islice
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
from webapp.runs.tasks import NewItem, Task, task_named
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
    for task in tasks:
        run.stages.create(task_name=task.name, label=task.label)
    move_on(run)
    send_message(run.pk)
    return run


def lock_run(run_id: int) -> Run:
    return Run.objects.select_for_update().get(pk=run_id)


def add_items(stage: Stage, items: Iterable[NewItem]) -> None:
    """Add to a stage that is under way: from a task's `store`, or to a locked, open run."""
    all_long = task_named(stage.task_name).is_long
    if isinstance(items, QuerySet):
        _add_from_query(stage, items, all_long)
        return
    rows = (
        Item(stage=stage, label=item.label, data=item.data, is_long=all_long or item.is_long)
        for item in items
    )
    while batch := list(islice(rows, INSERT_BATCH)):
        Item.objects.bulk_create(batch)


def _add_from_query(stage: Stage, rows: QuerySet, is_long: bool) -> None:
    """Inside the database: a million rows would keep SQLite's other writers waiting a minute."""
    query, parameters = rows.query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {Item._meta.db_table} "
            "(stage_id, is_long, state, attempts, error, label, data) "
            f"SELECT %s, %s, %s, 0, '', planned.* FROM ({query}) AS planned",
            [stage.pk, is_long, ItemState.QUEUED.value, *parameters],
        )


@transaction.atomic
def close_run(run: Run) -> None:
    run = lock_run(run.pk)
    if run.is_open:
        run.is_open = False
        run.save(update_fields=["is_open"])
        move_on(run)
        send_message(run.pk)


def move_on(run: Run) -> None:
    """End each stage of a locked run that has nothing left to do, and begin the next."""
    for stage in run.stages.filter(ended_at=None):
        task = task_named(stage.task_name)
        if stage.began_at is None and not _begin(run, stage, task):
            return
        if run.is_open or stage.items.filter(state__in=UNFINISHED).exists():
            return
        if task.is_essential and (failed := stage.items.filter(state__in=UNSUCCESSFUL).first()):
            _end(run, RunState.FAILED, failed.error)
            return
        Stage.objects.filter(pk=stage.pk).update(ended_at=Now())
    _end(run, RunState.FINISHED)
    for name in run.stages.values_list("task_name", flat=True):
        task_named(name).finished(run)


def _begin(run: Run, stage: Stage, task: Task) -> bool:
    try:
        with transaction.atomic():
            add_items(stage, task.plan(run))
    except InputError as refusal:
        _end(run, RunState.FAILED, str(refusal))
        return False
    except Exception as error:
        if isinstance(error, OperationalError) and outage_behind(error):
            raise
        logger.exception("Could not plan %s for run %s", stage, run.pk)
        _end(run, RunState.FAILED, describe_unexpected(error))
        return False
    Stage.objects.filter(pk=stage.pk).update(began_at=Now())
    return True


def _end(run: Run, state: RunState, error: str = "") -> None:
    Run.objects.filter(pk=run.pk).update(
        state=state, error=error, is_open=False, is_paused=False, ended_at=Now()
    )
    run.refresh_from_db()


@transaction.atomic
def cancel_run(run: Run) -> None:
    """Stop the run. What it has stored stays; what is being computed is thrown away."""
    run = lock_run(run.pk)
    if not run.is_active:
        raise InputError("This run has already ended.")
    unfinished = Item.objects.filter(stage__run=run, state__in=UNFINISHED)
    unfinished.update(state=ItemState.CANCELLED, worker=None)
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
            return stage if stage.began_at is None or run.state == RunState.CANCELLED else None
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
    run.state, run.error, run.ended_at = RunState.QUEUED, "", None
    run.is_cleared = False
    run.save()
    for each in run.stages.all():
        task_named(each.task_name).retried(run)
    move_on(run)
    send_message(run.pk)
