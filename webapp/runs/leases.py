"""Who holds which item: claiming, finishing, and freeing the items of a worker that is gone."""

from collections.abc import Callable, Collection
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.db.models.functions import Now

from webapp.runs.lifecycle import lock_run, move_on
from webapp.runs.models import ACTIVE, Item, ItemState, Run, RunState, Stage, Worker
from webapp.runs.tasks import task_named

LEASE = timedelta(seconds=15)
RENEWAL = timedelta(seconds=2)
MAX_ATTEMPTS = 3
WORKER_DIED = "The worker stopped while it was working on this."


def live_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gte=Now() - LEASE)


def renew(workers: QuerySet[Worker]) -> None:
    # One at a time: a claim locks all the workers, and two orders of locking would deadlock.
    for worker in workers.filter(seen_at__lt=Now() - RENEWAL):
        Worker.objects.filter(pk=worker.pk).update(seen_at=Now())


def current_stages() -> QuerySet[Stage]:
    return Stage.objects.filter(run__state__in=ACTIVE, began_at__isnull=False, ended_at=None)


def stages_to_work_on() -> QuerySet[Stage]:
    stages = current_stages().filter(run__is_paused=False)
    return stages.filter(run__is_background=False) if is_anyone_waiting() else stages


def is_anyone_waiting() -> bool:
    """Whether there is work that goes before that of background runs."""
    free = Item.objects.filter(stage=OuterRef("pk"), state=ItemState.QUEUED)
    return current_stages().filter(Exists(free), run__is_background=False).exists()


@transaction.atomic
def claim(run_id: int, worker: Worker) -> Item | None:
    """Take the run's next free item, counting the attempt before the work starts."""
    try:
        run = lock_run(run_id)
    except Run.DoesNotExist:
        return None
    stage = current_stages().filter(run_id=run_id).first()
    if stage is None or run.is_paused or (run.is_background and is_anyone_waiting()):
        return None
    free = stage.items.filter(state=ItemState.QUEUED)
    item = free.first()
    if item and item.is_long and not _may_take_long_item():
        item = free.filter(is_long=False).first()
    if item is None:
        return None
    free.filter(pk=item.pk).update(
        state=ItemState.RUNNING, worker=worker, attempts=F("attempts") + 1, claimed_at=Now()
    )
    item.state, item.worker, item.attempts = ItemState.RUNNING, worker, item.attempts + 1
    if run.state == RunState.QUEUED:
        run.state = RunState.RUNNING
        run.save(update_fields=["state"])
    stage.run = run
    return item


def _may_take_long_item() -> bool:
    workers = list(live_workers().order_by("pk").select_for_update(no_key=True))
    busy = Item.objects.filter(worker__in=workers, is_long=True).count()
    return busy < max(1, len(workers) - 1)


def is_held(item: Item) -> bool:
    """False once the run is cancelled or the item has been given to another worker."""
    return _while_held(item).exists()


def _while_held(item: Item) -> QuerySet[Item]:
    return Item.objects.filter(pk=item.pk, state=ItemState.RUNNING, worker=item.worker)


def finish(item: Item, store: Callable[[], None]) -> None:
    """Store the result and finish the item in one transaction, if it is still held."""
    _settle(item, ItemState.DONE, then=store)


def refuse(item: Item, reason: str) -> None:
    _give_up(item, ItemState.REFUSED, reason)


def drop(item: Item, reason: str) -> None:
    """Refuse an item whose subject is gone, so that its task has nothing to be told about."""
    _settle(item, ItemState.REFUSED, reason)


def release(item: Item) -> None:
    """Put back an item that is not to blame, so that it loses no attempt."""
    _settle(item, ItemState.QUEUED, is_counted=False)


def fail_attempt(item: Item, reason: str) -> None:
    if item.attempts < MAX_ATTEMPTS:
        _settle(item, ItemState.QUEUED, reason)
    else:
        _give_up(item, ItemState.FAILED, reason)


def _give_up(item: Item, state: ItemState, reason: str) -> None:
    _settle(item, state, reason, then=lambda: task_named(item.stage.task_name).give_up(item))


@transaction.atomic
def _settle(
    item: Item,
    state: ItemState,
    error: str = "",
    then: Callable[[], None] = lambda: None,
    is_counted: bool = True,
) -> None:
    try:
        run = lock_run(item.stage.run_id)
    except Run.DoesNotExist:
        return
    attempts = item.attempts if is_counted else item.attempts - 1
    if _while_held(item).update(state=state, error=error, attempts=attempts, worker=None):
        item.state, item.error = state, error
        then()
        if run.is_background:
            _note_time_taken(item)
        move_on(run)


def _note_time_taken(item: Item) -> None:
    taken = Item.objects.filter(pk=item.pk).values_list(Now() - F("claimed_at"), flat=True).get()
    Stage.objects.filter(pk=item.stage_id).update(worked_s=F("worked_s") + taken.total_seconds())


def retire(workers: QuerySet[Worker], *, crashed_pids: Collection[int] | None = None) -> None:
    """Free the items of workers that are gone, and forget the workers.

    If `crashed_pids` is given, the others were stopped on purpose, which costs no attempt.
    """
    for worker in workers:
        with transaction.atomic():
            for item in worker.items.select_related("stage"):
                if crashed_pids is None or worker.pid in crashed_pids:
                    fail_attempt(item, WORKER_DIED)
                else:
                    release(item)
            Worker.objects.filter(pk=worker.pk).delete()
