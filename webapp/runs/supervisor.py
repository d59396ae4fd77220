"""Keeps one machine's workers alive, their leases fresh and their queue fed."""

import logging
import os
import signal
import threading
import time
import uuid
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import timedelta

import psutil
from django import db
from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Now

from engine.sandbox import module_command, module_environment
from webapp import room
from webapp.parts import parts
from webapp.runs import cluster, leases
from webapp.runs.models import Item, Worker
from webapp.runs.site_storage import StorageLostError, require_storage
from webapp.runs.tasks import task_named
from webapp.runs.worker import CLUSTER_VARIABLE, feed_queue

logger = logging.getLogger(__name__)

TICK_S = 0.5
# What a check starts would have to wait while every worker is busy, so there are fewer then.
TICKS_A_BUSY_CHECK = 4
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
        theirs, self._lifeline = os.pipe()
        start = self._fork if _may_fork() else self._execute
        try:
            self._process = start(worker_count, theirs)
        finally:
            os.close(theirs)

    def _execute(self, worker_count: int, stdin: int) -> psutil.Process:
        return psutil.Popen(
            module_command("webapp.runs.cluster", str(worker_count)),
            env=module_environment() | {CLUSTER_VARIABLE: str(self.id)},
            stdin=stdin,
            start_new_session=True,
        )

    def _fork(self, worker_count: int, stdin: int) -> psutil.Process:
        """A copy of this process need not import the whole site again."""
        parts()
        db.connections.close_all()
        if pid := os.fork():
            return psutil.Process(pid)
        try:
            os.setsid()
            os.close(self._lifeline)
            os.dup2(stdin, cluster.STDIN)
            os.environ[CLUSTER_VARIABLE] = str(self.id)
            cluster.run(worker_count)
        finally:
            os._exit(1)

    @property
    def workers(self) -> QuerySet[Worker]:
        return Worker.objects.filter(cluster=self.id)

    def _ends_within(self, timeout_s: float) -> bool:
        try:
            self._process.wait(timeout_s)
        except psutil.TimeoutExpired:
            return False
        return True

    def is_sound(self) -> bool:
        """False if it has ended, or if another machine has written off one of its workers."""
        count = self.workers.count()
        self._registered_count = max(self._registered_count, count)
        return not self._ends_within(0) and count == self._registered_count

    def stop(self) -> None:
        # A cluster that is merely slow to stop has not crashed, and its items lose no attempt.
        crashed_pids = None if self._ends_within(0) else ()
        os.close(self._lifeline)
        self._ends_within(STOP_TIMEOUT_S)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        leases.retire(self.workers, crashed_pids=crashed_pids)


def _may_fork() -> bool:
    """Another thread's locks and connections would be copied in mid-use."""
    return threading.active_count() == 1 and not cluster.must_spawn()


class Supervisor:
    def __init__(self, worker_count: int) -> None:
        self._worker_count = worker_count
        self._cluster: ClusterProcess | None = None
        self._last_trouble = ""
        self._tick_count = 0
        self._lapsed_ticks: dict[int, int] = {}

    def start_workers(self) -> None:
        """They start quickest before this process has threads. The ticks report any trouble."""
        if self._worker_count:
            with suppress(db.Error, StorageLostError):
                self._keep_cluster()

    def run_until(
        self, stopping: threading.Event, watch: Callable[[], None] = lambda: None
    ) -> None:
        """`watch` is called on every tick."""
        self.start_workers()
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
        self._tick_count += 1
        if self._tick_count % TICKS_A_BUSY_CHECK and _are_all_busy():
            return
        _call_each(check for part in parts() for check in part.checks)
        if not room.is_data_disk_full():
            feed_queue()

    def _retire_lapsed_workers(self) -> None:
        lapsed = leases.lapsed_workers()
        if not lapsed.exists():
            self._lapsed_ticks.clear()
            return
        # The transaction waits for SQLite's lock as a renewal would.
        with transaction.atomic():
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
        if running := self._cluster:
            self._cluster = None
            running.stop()


def _are_all_busy() -> bool:
    held = list(leases.live_workers().values_list("items", flat=True))
    return bool(held) and None not in held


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
