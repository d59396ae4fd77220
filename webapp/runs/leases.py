"""Who holds which item: claiming, finishing, and freeing the items of a worker that is gone."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.db.models.functions import Now

from webapp.runs.lifecycle import has_unfinished_items, lock_run, move_on, stages_in_turn
from webapp.runs.models import ACTIVE, Item, ItemState, Run, RunState, Stage, Worker
from webapp.runs.tasks import task_named

LEASE = timedelta(seconds=15)
RENEWAL = timedelta(seconds=2)
MAX_ATTEMPTS = 3
WORKER_DIED = "The worker stopped while it was working on this."


def live_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gte=Now() - LEASE)


def lapsed_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__lt=Now() - LEASE)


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
    if not run.is_active or run.is_paused or (run.is_background and is_anyone_waiting()):
        return None
    if item := next(filter(None, map(_next_free, stages_in_turn(run))), None):
        _hand_to(worker, [item])
        if run.state == RunState.QUEUED:
            run.state = RunState.RUNNING
            run.save(update_fields=["state"])
    return item


@transaction.atomic
def claim_batch(first: Item, most: int) -> list[Item]:
    """An item that has just been claimed, and the untried short ones that follow it."""
    with suppress(Run.DoesNotExist):
        lock_run(first.stage.run_id)
    if not (first.worker and _may_join_batch(first) and is_held(first)):
        return [first]
    free = first.stage.items.filter(state=ItemState.QUEUED)
    # A stage's last items are shared out, so that the workers end it together.
    worker_count = max(live_workers().count(), 1)
    share = free[: (most - 1) * worker_count].count() // worker_count
    more = list(filter(_may_join_batch, free[:share]))
    _hand_to(first.worker, more)
    return [first, *more]


def _may_join_batch(item: Item) -> bool:
    """By the item as it was before this claim."""
    return item.claimed_at is None and not item.is_long


def _next_free(stage: Stage) -> Item | None:
    free = stage.items.filter(state=ItemState.QUEUED)
    item = free.first()
    if item and item.is_long and not _may_take_long_item():
        return free.filter(is_long=False).first()
    return item


def _hand_to(worker: Worker, items: Sequence[Item]) -> None:
    Item.objects.filter(pk__in=[item.pk for item in items]).update(
        state=ItemState.RUNNING, worker=worker, attempts=F("attempts") + 1, claimed_at=Now()
    )
    for item in items:
        item.state, item.worker, item.attempts = ItemState.RUNNING, worker, item.attempts + 1


def _may_take_long_item() -> bool:
    workers = list(live_workers().order_by("pk").select_for_update(no_key=True))
    busy = Item.objects.filter(worker__in=workers, is_long=True).count()
    return busy < max(1, len(workers) - 1)


def is_held(item: Item) -> bool:
    """False once the run is cancelled or the item has been given to another worker."""
    return _while_held([item]).exists()


def _while_held(items: Sequence[Item]) -> QuerySet[Item]:
    ids = [item.pk for item in items]
    return Item.objects.filter(pk__in=ids, state=ItemState.RUNNING, worker=items[0].worker_id)


def finish(item: Item, store: Callable[[], None]) -> None:
    """Store the result and finish the item in one transaction, if it is still held."""
    _settle([item], ItemState.DONE, then=store)


@transaction.atomic
def finish_batch(done: Sequence[Item], untried: Sequence[Item], store: Callable[[], None]) -> None:
    """Put back what there was no time for, as if it had never been claimed."""
    _settle(done, ItemState.DONE, then=store)
    if untried:
        _while_held(untried).update(
            state=ItemState.QUEUED, worker=None, attempts=F("attempts") - 1, claimed_at=None
        )


def refuse(item: Item, reason: str) -> None:
    _give_up(item, ItemState.REFUSED, reason)


def drop(item: Item, reason: str) -> None:
    """Refuse an item whose subject is gone, so that its task has nothing to be told about."""
    _settle([item], ItemState.REFUSED, reason)


def release(*items: Item) -> None:
    """Put back items that are not known to be to blame, so that they lose no attempt."""
    _settle(items, ItemState.QUEUED, is_counted=False)


def fail_attempt(item: Item, reason: str) -> None:
    if item.attempts < MAX_ATTEMPTS:
        _settle([item], ItemState.QUEUED, reason)
    else:
        _give_up(item, ItemState.FAILED, reason)


def _give_up(item: Item, state: ItemState, reason: str) -> None:
    _settle([item], state, reason, then=lambda: task_named(item.stage.task_name).give_up(item))


@transaction.atomic
def _settle(
    items: Sequence[Item],
    state: ItemState,
    error: str = "",
    then: Callable[[], None] = lambda: None,
    is_counted: bool = True,
) -> None:
    """The items are of one claim, and so are held or lost together."""
    stage = items[0].stage
    try:
        run = lock_run(stage.run_id)
    except Run.DoesNotExist:
        return
    refund = {} if is_counted else {"attempts": F("attempts") - 1}
    if _while_held(items).update(state=state, error=error, worker=None, **refund):
        for item in items:
            item.state, item.error = state, error
        then()
        if run.is_background:
            _note_time_taken(items[0])
        if not (run.is_open or has_unfinished_items(stage)):
            move_on(run)


def _note_time_taken(item: Item) -> None:
    taken = Item.objects.filter(pk=item.pk).values_list(Now() - F("claimed_at"), flat=True).get()
    Stage.objects.filter(pk=item.stage_id).update(worked_s=F("worked_s") + taken.total_seconds())


def retire(workers: QuerySet[Worker], *, crashed_pids: Collection[int] | None = None) -> None:
    """Free the items of workers that are gone, and forget the workers.

    If `crashed_pids` is given, the others were stopped on purpose, which costs no attempt.
    Nor does a batch lose any: whichever of its items is to blame will do the same again alone.
    """
    for worker in workers:
        with transaction.atomic():
            held = list(worker.items.select_related("stage"))
            if len(held) == 1 and (crashed_pids is None or worker.pid in crashed_pids):
                fail_attempt(held[0], WORKER_DIED)
            else:
                for item in held:
                    release(item)
            Worker.objects.filter(pk=worker.pk).delete()
