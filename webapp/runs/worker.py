"""What a django-q2 worker does with a message."""

import logging
import os
import time
from collections.abc import Callable
from functools import cache

from django import db
from django.core.exceptions import ObjectDoesNotExist

from engine.errors import InputError, ServerError, describe_unexpected
from engine.sandbox import Sandbox, SandboxError
from webapp.runs import leases
from webapp.runs.broker import send_message, waiting_messages
from webapp.runs.models import Item, Worker
from webapp.runs.site_storage import StorageLostError, require_storage
from webapp.runs.tasks import Workbench, task_named

logger = logging.getLogger(__name__)

CLUSTER_VARIABLE = "PRESSMARK_CLUSTER"
TIME_SLICE_S = 1.5
LEASE_CHECK_S = 1.0


class LeaseLostError(Exception):
    """The item is no longer this worker's, so computing it is pointless."""


@cache
def _this_process() -> tuple[Worker, Sandbox]:
    return Worker.objects.get(cluster=os.environ[CLUSTER_VARIABLE], pid=os.getpid()), Sandbox()


def advance(run_id: int) -> None:
    """Work on a run for a time slice, then send it to the back of the queue."""
    try:
        has_more = work_on(run_id, *_this_process(), TIME_SLICE_S, require_storage)
        if has_more and run_id not in waiting_messages():
            send_message(run_id)
    except BaseException:
        # The database has failed us, perhaps with an item still held. Dying frees that item.
        logger.exception("A worker has to stop")
        os._exit(1)


def work_on(
    run_id: int,
    worker: Worker,
    sandbox: Sandbox,
    for_s: float,
    check_storage: Callable[[], None] = lambda: None,
) -> bool:
    """Do the run's items until the time is up (True) or none can be done (False)."""
    deadline = time.monotonic() + for_s
    while item := leases.claim(run_id, worker):
        try:
            do_item(item, sandbox, check_storage)
        except StorageLostError:
            leases.release(item)
            return False
        if time.monotonic() > deadline:
            return True
    return False


def do_item(item: Item, sandbox: Sandbox, check_storage: Callable[[], None] = lambda: None) -> None:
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

    try:
        task = task_named(item.stage.task_name)
        with Workbench(sandbox, task.limits, check_lease, item.worker_id) as workbench:
            try:
                computed = task.compute(item, workbench)
            finally:
                # Without the site's files, neither a result nor a refusal can be believed.
                check_storage()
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
        logger.exception("Attempt %s at “%s” failed", item.attempts, item)
        is_explained = isinstance(error, SandboxError | ServerError)
        leases.fail_attempt(item, str(error) if is_explained else describe_unexpected(error))
