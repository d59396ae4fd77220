"""What a django-q2 worker does with a message."""

import logging
import os
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial

from django import db
from django.core.exceptions import ObjectDoesNotExist

from engine.errors import InputError, ServerError, describe_unexpected
from engine.sandbox import Result, Sandbox, SandboxError
from webapp.room import is_data_disk_full
from webapp.runs import leases
from webapp.runs.broker import send_message, waiting_messages
from webapp.runs.models import Item, ItemState, Worker
from webapp.runs.site_storage import StorageLostError, require_storage
from webapp.runs.tasks import BATCH_S, SmallItemTask, Workbench, task_named
from webapp.ui.outages import outage_behind

logger = logging.getLogger(__name__)

CLUSTER_VARIABLE = "PRESSMARK_CLUSTER"
TIME_SLICE_S = 1.5
LEASE_CHECK_S = 1.0
OUTAGE_PAUSE_S = 2
# During an item this long, other workers may have run out of work, and it may have made more.
IDLE_AFTER_S = 0.1


class LeaseLostError(Exception):
    """The item is no longer this worker's, so computing it is pointless."""


def patiently(act: Callable[[], Result]) -> Result:
    """Wait for a database that is locked, full or out of reach, which is no item's fault."""
    while True:
        try:
            return act()
        except db.OperationalError as error:
            if not outage_behind(error):
                raise
            _pause(error)


def _pause(error: Exception) -> None:
    logger.warning("A worker is waiting for the database: %s", error)
    db.connection.close_if_unusable_or_obsolete()
    time.sleep(OUTAGE_PAUSE_S)


@cache
def _this_process() -> tuple[Worker, Sandbox]:
    return Worker.objects.get(cluster=os.environ[CLUSTER_VARIABLE], pid=os.getpid()), Sandbox()


def feed_queue() -> None:
    """Keep up to one message a worker waiting for each run that has free items."""
    worker_count = leases.live_workers().count()
    waiting = Counter(waiting_messages())
    for stage in leases.stages_to_work_on():
        if waiting[stage.run_id] < worker_count:
            free_count = stage.items.filter(state=ItemState.QUEUED)[:worker_count].count()
            for _ in range(free_count - waiting[stage.run_id]):
                send_message(stage.run_id)
                waiting[stage.run_id] += 1


def _call_idle_workers() -> None:
    """Or they would wait for the supervisor's next tick, at the start of every stage."""
    # Raising would cost the item that is held an attempt, and the supervisor does this too.
    with suppress(db.OperationalError):
        if leases.live_workers().filter(items=None).exists():
            feed_queue()


def advance(run_id: int) -> None:
    """Work on a run for a time slice, then send it to the back of the queue."""
    try:
        has_more = work_on(run_id, *patiently(_this_process), TIME_SLICE_S, _call_idle_workers)
        if has_more and run_id not in patiently(waiting_messages):
            patiently(lambda: send_message(run_id))
    except BaseException:
        # An item may still be held. Dying frees it.
        logger.exception("A worker has to stop")
        os._exit(1)


def work_on(
    run_id: int,
    worker: Worker,
    sandbox: Sandbox,
    for_s: float,
    call_others: Callable[[], None] = lambda: None,
) -> bool:
    """Do the run's items until the time is up (True) or none can be done (False)."""
    stage_id, began_at = None, time.monotonic()
    deadline = time.monotonic() + for_s
    # By stage, how many items would fill a batch, at the pace of the last.
    batch_sizes: dict[int, int] = {}
    while not is_data_disk_full() and (item := patiently(lambda: leases.claim(run_id, worker))):
        items, task = [item], task_named(item.stage.task_name)
        if (size := batch_sizes.get(item.stage_id, 1)) > 1:
            items = patiently(partial(leases.claim_batch, item, size))
        if item.stage_id != stage_id or time.monotonic() - began_at > IDLE_AFTER_S:
            call_others()
        stage_id, began_at = item.stage_id, time.monotonic()
        try:
            if isinstance(task, SmallItemTask) and len(items) > 1:
                done_count = do_batch(task, items, sandbox)
            else:
                do_item(item, sandbox)
                done_count = 1
            if isinstance(task, SmallItemTask):
                in_time = int(BATCH_S * done_count / (time.monotonic() - began_at))
                batch_sizes[item.stage_id] = min(in_time, task.most_in_batch)
        except StorageLostError:
            patiently(partial(leases.release, *items))
            return False
        except db.OperationalError as error:
            if not outage_behind(error):
                raise
            _pause(error)
            patiently(partial(leases.release, *items))
        if time.monotonic() > deadline:
            return True
    return False


def _workbench_for(item: Item, sandbox: Sandbox) -> Workbench:
    checked_at = time.monotonic()

    def check_lease() -> None:
        nonlocal checked_at
        if time.monotonic() - checked_at > LEASE_CHECK_S:
            checked_at = time.monotonic()
            try:
                if not leases.is_held(item):
                    raise LeaseLostError
            except db.OperationalError:
                # The work goes on: a database that restarts is usually back before it is needed.
                db.connection.close()

    limits = task_named(item.stage.task_name).limits
    return Workbench(sandbox, limits, check_lease, item.worker_id)


def do_batch(task: SmallItemTask, items: Sequence[Item], sandbox: Sandbox) -> int:
    """Says how many there was time for. Raises as `do_item` does."""
    try:
        with _workbench_for(items[0], sandbox) as workbench:
            computed = task.compute_batch(items, workbench)
            require_storage()
            done, untried = items[: len(computed)], items[len(computed) :]
            leases.finish_batch(done, untried, lambda: task.store_batch(done, computed))
            return len(done)
    except StorageLostError:
        raise
    except Exception as error:
        if isinstance(error, db.OperationalError) and outage_behind(error):
            raise
        logger.info("A batch from “%s” on is to be done singly: %r", items[0], error)
        leases.release(*items)
        return 0


def do_item(item: Item, sandbox: Sandbox) -> None:
    """Raises if the site's database or storage fails, and the item is then still held."""
    try:
        task = task_named(item.stage.task_name)
        with _workbench_for(item, sandbox) as workbench:
            try:
                computed = task.compute(item, workbench)
            finally:
                # Without the site's files, neither a result nor a refusal can be believed.
                require_storage()
            leases.finish(item, lambda: task.store(item, computed))
    except LeaseLostError:
        pass
    except StorageLostError:
        raise
    except InputError as refusal:
        leases.refuse(item, str(refusal))
    except ObjectDoesNotExist:
        leases.drop(item, "It was deleted before its turn.")
    except Exception as error:
        if isinstance(error, db.OperationalError) and outage_behind(error):
            raise
        logger.exception("Attempt %s at “%s” failed", item.attempts, item)
        is_explained = isinstance(error, SandboxError | ServerError)
        leases.fail_attempt(item, str(error) if is_explained else describe_unexpected(error))
