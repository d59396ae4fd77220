"""What a django-q2 worker does with a message."""

import logging
import os
import time
from functools import cache

from django.core.exceptions import ObjectDoesNotExist

from engine.errors import InputError
from engine.sandbox import Sandbox, SandboxError
from webapp.runs import leases
from webapp.runs.broker import send_message, waiting_messages
from webapp.runs.lifecycle import describe_unexpected
from webapp.runs.models import Item, Worker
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
        has_more = work_on(run_id, *_this_process(), for_s=TIME_SLICE_S)
        if has_more and run_id not in waiting_messages():
            send_message(run_id)
    except BaseException:
        # The database has failed us, perhaps with an item still held. Dying frees that item.
        logger.exception("A worker has to stop")
        os._exit(1)


def work_on(run_id: int, worker: Worker, sandbox: Sandbox, for_s: float) -> bool:
    """Do the run's items until the time is up (True) or none is free (False)."""
    deadline = time.monotonic() + for_s
    while item := leases.claim(run_id, worker):
        do_item(item, sandbox)
        if time.monotonic() > deadline:
            return True
    return False


def do_item(item: Item, sandbox: Sandbox) -> None:
    checked_at = time.monotonic()

    def check_lease() -> None:
        nonlocal checked_at
        if time.monotonic() - checked_at > LEASE_CHECK_S:
            checked_at = time.monotonic()
            if not leases.is_held(item):
                raise LeaseLostError

    try:
        task = task_named(item.stage.task_name)
        with Workbench(sandbox, task.limits, check_lease) as workbench:
            computed = task.compute(item, workbench)
            leases.finish(item, lambda: task.store(item, computed))
    except LeaseLostError:
        pass
    except InputError as refusal:
        leases.refuse(item, str(refusal))
    except ObjectDoesNotExist:
        leases.drop(item, "It was deleted before its turn.")
    except Exception as error:
        logger.exception("Attempt %s at “%s” failed", item.attempts, item)
        reason = str(error) if isinstance(error, SandboxError) else describe_unexpected(error)
        leases.fail_attempt(item, reason)
