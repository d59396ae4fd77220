"""Keeps one machine's workers alive, their leases fresh and their queue fed."""

import logging
import os
import signal
import subprocess
import threading
import time
import uuid
from collections.abc import Callable, Iterable
from contextlib import nullcontext, suppress
from datetime import timedelta

from django import db
from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Now

from engine.sandbox import module_command, module_environment
from webapp import room
from webapp.parts import parts
from webapp.runs import leases
from webapp.runs.models import Item, Worker
from webapp.runs.site_storage import StorageLostError, require_storage
from webapp.runs.tasks import task_named
from webapp.runs.worker import CLUSTER_VARIABLE, feed_queue

logger = logging.getLogger(__name__)

TICK_S = 0.5
HOUSEKEEPING_S = 600
# Someone is then waiting for what they erased to make room.
HOUSEKEEPING_WHEN_FULL_S = 15
# No lease can be renewed while the database is locked or away, so a worker is given up only once
# its lease has been seen to have lapsed on this many ticks at which the database could be written.
LAPSED_TICKS = 10
STOP_TIMEOUT_S = 5
# The sandbox enforces an item's time limit. A worker that is this much later is itself stuck.
OVERDUE = timedelta(minutes=10)
DISK_FULL = "The data disk is full. The workers are waiting for room."


class ClusterProcess:
    def __init__(self, worker_count: int) -> None:
        self.id = uuid.uuid4()
        self._registered_count = 0
        # The cluster ends at end of file on its standard input, so it never outlives us.
        self._process = subprocess.Popen(
            module_command("webapp.runs.cluster", str(worker_count)),
            env=module_environment() | {CLUSTER_VARIABLE: str(self.id)},
            stdin=subprocess.PIPE,
            start_new_session=True,
        )

    @property
    def workers(self) -> QuerySet[Worker]:
        return Worker.objects.filter(cluster=self.id)

    def is_sound(self) -> bool:
        """False if it has ended, or if another machine has written off one of its workers."""
        count = self.workers.count()
        self._registered_count = max(self._registered_count, count)
        return self._process.poll() is None and count == self._registered_count

    def stop(self) -> None:
        # A cluster that is merely slow to stop has not crashed, and its items lose no attempt.
        crashed_pids = () if self._process.poll() is None else None
        with suppress(subprocess.TimeoutExpired):
            self._process.communicate(timeout=STOP_TIMEOUT_S)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        leases.retire(self.workers, crashed_pids=crashed_pids)


class Supervisor:
    def __init__(self, worker_count: int) -> None:
        self._worker_count = worker_count
        self._cluster: ClusterProcess | None = None
        self._last_trouble = ""
        self._lapsed_ticks: dict[int, int] = {}

    def run_until(
        self, stopping: threading.Event, watch: Callable[[], None] = lambda: None
    ) -> None:
        """`watch` is called on every tick."""
        threading.Thread(
            target=_keep_house, args=[stopping, self._worker_count > 0], daemon=True
        ).start()
        try:
            while not stopping.is_set():
                try:
                    room.keep_reserve()
                    self._tick()
                    watch()
                    self._report(DISK_FULL if room.is_data_disk_full() else "")
                except db.Error as error:
                    self._report(f"The database cannot be used; trying again. {error}")
                    self._lapsed_ticks.clear()
                    db.connection.close()
                except StorageLostError as error:
                    self._report(f"The workers are waiting. {error}")
                stopping.wait(TICK_S)
        finally:
            # Without the database, the workers' items are freed when their leases run out.
            with suppress(db.Error):
                self._stop_cluster()

    def _report(self, trouble: str) -> None:
        """Once, and not on every tick for as long as it lasts."""
        if trouble and trouble != self._last_trouble:
            logger.error(trouble)
        self._last_trouble = trouble

    def _tick(self) -> None:
        if self._worker_count:
            self._keep_cluster()
        self._retire_lapsed_workers()
        _call_each(check for part in parts() for check in part.checks)
        if not room.is_data_disk_full():
            feed_queue()

    def _retire_lapsed_workers(self) -> None:
        lapsed = Worker.objects.exclude(pk__in=leases.live_workers())
        # The transaction waits for SQLite's lock as a renewal would.
        with transaction.atomic() if lapsed.exists() else nullcontext():
            ids = lapsed.values_list("pk", flat=True)
            self._lapsed_ticks = {pk: self._lapsed_ticks.get(pk, 0) + 1 for pk in ids}
        gone = [pk for pk, ticks in self._lapsed_ticks.items() if ticks >= LAPSED_TICKS]
        leases.retire(lapsed.filter(pk__in=gone))

    def _keep_cluster(self) -> None:
        try:
            require_storage()
        except StorageLostError:
            self._stop_cluster()
            raise
        if self._cluster and not self._cluster.is_sound():
            logger.warning("A worker has stopped; starting the workers again")
            self._stop_cluster()
        if not self._cluster and room.is_data_disk_full():
            return
        self._cluster = self._cluster or ClusterProcess(self._worker_count)
        workers = self._cluster.workers
        leases.renew(workers)
        for pid in _stuck_pids(workers):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    def _stop_cluster(self) -> None:
        if cluster := self._cluster:
            self._cluster = None
            cluster.stop()


def _stuck_pids(workers: QuerySet[Worker]) -> list[int]:
    held = Item.objects.filter(worker__in=workers).annotate(age=Now() - F("claimed_at"))
    return [
        pid
        for pid, task_name, age in held.values_list("worker__pid", "stage__task_name", "age")
        if (age - OVERDUE).total_seconds() > task_named(task_name).limits.clock_s
    ]


def keep_house() -> None:
    _call_each(chore for part in parts() for chore in part.chores)


def _call_each(functions: Iterable[Callable[[], None]]) -> None:
    """There is no other scheduler. One that fails keeps none of the others from their turn."""
    for function in functions:
        try:
            function()
        except Exception:
            logger.exception("%s failed", function.__name__)


def _keep_house(stopping: threading.Event, has_workers: bool) -> None:
    while not stopping.is_set():
        # Without its storage folder, a machine would forget files that it cannot remove.
        with suppress(StorageLostError, db.Error):
            require_storage()
            if has_workers:
                _call_each(starter for part in parts() for starter in part.starters)
            keep_house()
        db.connection.close()
        due_at = time.monotonic() + HOUSEKEEPING_S
        while not stopping.wait(min(HOUSEKEEPING_S, HOUSEKEEPING_WHEN_FULL_S)):
            if time.monotonic() >= due_at or room.is_any_disk_full():
                break
