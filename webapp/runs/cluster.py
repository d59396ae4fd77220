"""A machine's django-q2 cluster, run by its supervisor in a process group of its own.

django-q2 replaces a dead worker in place, which can deadlock the queues that they share. This
cluster ends as a whole instead, and the supervisor starts a new one.
"""

import logging
import multiprocessing
import multiprocessing.connection
import os
import signal
import socket
import sys
import threading
import time
import uuid
from typing import Any

# Importing this sets Django up, so it comes before our models.
from django_q import cluster as django_q_cluster

# isort: split
from django_q.worker import worker as django_q_worker

from webapp.parts import parts
from webapp.runs import leases
from webapp.runs.models import Worker
from webapp.runs.worker import CLUSTER_VARIABLE, patiently

STDIN = 0


def _end_process_group() -> None:
    os.killpg(0, signal.SIGKILL)


def _run_worker(*arguments: Any) -> None:
    parent_pid = os.getppid()

    def end_when_orphaned() -> None:
        while os.getppid() == parent_pid:
            time.sleep(1)
        _end_process_group()

    threading.Thread(target=end_when_orphaned, daemon=True).start()
    cluster = os.environ[CLUSTER_VARIABLE]
    host, pid = socket.gethostname(), os.getpid()
    patiently(lambda: Worker.objects.create(cluster=cluster, host=host, pid=pid))
    django_q_worker(*arguments)


class Cluster(django_q_cluster.Sentinel):
    def __init__(self, worker_count: int) -> None:
        cluster_id = uuid.UUID(os.environ[CLUSTER_VARIABLE])
        super().__init__(threading.Event(), threading.Event(), cluster_id, start=False)
        self.pool_size = worker_count

    def spawn_worker(self) -> None:
        timer = multiprocessing.Value("f", -1)
        queues = self.task_queue, self.result_queue
        worker = self.spawn_process(_run_worker, *queues, timer, self.timeout)
        # A spawned child finds the timer's lock by its name, which goes with our last reference.
        worker.timer = timer
        self.pool.append(worker)

    def guard(self) -> None:
        """Wait until a process dies or the supervisor's pipe closes, then free what is held."""
        processes = [*self.pool, self.monitor, self.pusher]
        ended = multiprocessing.connection.wait(
            [STDIN, *(process.sentinel for process in processes)]
        )
        crashed_pids = {process.pid for process in processes if process.sentinel in ended}
        for process in processes:
            process.kill()
        for process in processes:
            process.join()
        leases.retire(Worker.objects.filter(cluster=self.cluster_id), crashed_pids=crashed_pids)


def must_spawn() -> bool:
    """As on macOS, where forking is unsafe."""
    return multiprocessing.get_start_method() == "spawn"


def run(worker_count: int) -> None:
    """In a process that leads a group of its own, which it ends with."""
    try:
        if must_spawn():
            django_q_cluster.get_mp_context = lambda: multiprocessing.get_context("spawn")
        else:
            # Before the workers are forked, so that each need not import them all.
            parts()
        Cluster(worker_count).start()
    except Exception:
        logging.getLogger(__name__).exception("The workers could not go on")
    finally:
        _end_process_group()


if __name__ == "__main__":
    run(int(sys.argv[1]))
