"""Calls functions in a subprocess, so that a file that crashes or hangs a parser fails alone."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any, Self, TypeVar

import psutil

from engine.errors import ServerError
from engine.limits import GIB, MIB

Result = TypeVar("Result")

WATCH_INTERVAL_S = 0.1
# The clock is only there to end a call that hangs without using the processor.
CLOCK_SECONDS_A_CPU_SECOND = 10
CHILD_ENVIRONMENT = {
    # Parallelism comes from running several sandboxes.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
    "OMP_THREAD_LIMIT": "1",
    # Otherwise glibc hands each page's buffers back to the system, and faults them in again.
    "MALLOC_MMAP_THRESHOLD_": str(32 * MIB),
    "MALLOC_TRIM_THRESHOLD_": str(64 * MIB),
    # PyMuPDF can load onnxruntime, which would otherwise call home.
    "ORT_DISABLE_TELEMETRY": "1",
}


@dataclass(frozen=True)
class Limits:
    # Of CPU time, with that of the programs that the call starts. A busy machine adds none.
    time_s: float = 300
    memory_bytes: int = 4 * GIB

    @property
    def clock_s(self) -> float:
        return self.time_s * CLOCK_SECONDS_A_CPU_SECOND


class SandboxError(Exception):
    """The call crashed, passed a limit or raised the unexpected, perhaps because of its input."""


def map_for(for_s: float, function: Callable[..., Result], calls: Iterable[tuple]) -> list[Result]:
    """The results of as many calls as begin in that time, and of the first in any case."""
    deadline, results = time.monotonic() + for_s, []
    for arguments in calls:
        results.append(function(*arguments))
        if time.monotonic() > deadline:
            break
    return results


def module_command(module: str, *arguments: str) -> list[str]:
    # -P keeps a folder named "engine" in the working directory from shadowing ours.
    return [sys.executable, "-P", "-m", module, *arguments]


def module_environment() -> dict[str, str]:
    return os.environ | CHILD_ENVIRONMENT | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}


def _programs_of(process: subprocess.Popen[bytes]) -> list[psutil.Process]:
    """What it has started, such as Tesseract. One in a group of its own tidies up by itself."""
    programs = []
    with suppress(psutil.NoSuchProcess):
        for program in psutil.Process(process.pid).children(recursive=True):
            with suppress(ProcessLookupError):
                if os.getpgid(program.pid) == os.getpgrp():
                    programs.append(program)
    return programs


def cpu_s(processes: Iterable[psutil.Process]) -> float:
    """With the time of their children that have ended."""
    total_s = 0.0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            used = process.cpu_times()
            total_s += used.user + used.system + used.children_user + used.children_system
    return total_s


class Sandbox:
    """One subprocess, started on first use and kept between calls. Not thread-safe."""

    def __init__(self) -> None:
        self._child: tuple[subprocess.Popen[bytes], Connection] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def call(
        self,
        function: Callable[..., Result],
        *arguments: Any,
        limits: Limits = Limits(),
        watch: Callable[[], None] = lambda: None,
    ) -> Result:
        """Return `function(*arguments)`. `watch` runs meanwhile, and may raise to stop it."""
        process, connection = self._running_child()
        try:
            connection.send((function, arguments, limits.clock_s))
            self._wait(process, connection, limits, watch)
            result, error, trace = connection.recv()
        except (EOFError, ConnectionError, psutil.NoSuchProcess):
            status = process.wait()
            self.close()
            if status == -signal.SIGKILL:
                raise ServerError(
                    "The process working on this was killed. The server may be short of memory."
                ) from None
            cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            raise SandboxError(f"The process working on this crashed ({cause}).") from None
        except BaseException:
            self.close()
            raise
        if error:
            error.add_note(trace)
            raise error
        return result

    def close(self) -> None:
        if child := self._child:
            self._child = None
            process, connection = child
            programs = _programs_of(process) if process.poll() is None else []
            process.kill()
            for program in programs:
                with suppress(psutil.NoSuchProcess):
                    program.kill()
            process.wait()
            connection.close()

    def _running_child(self) -> tuple[subprocess.Popen[bytes], Connection]:
        if self._child and self._child[0].poll() is not None:
            self.close()
        if not self._child:
            ours, theirs = Pipe()
            with theirs:
                process = subprocess.Popen(
                    module_command("engine.sandbox_child", str(theirs.fileno())),
                    env=module_environment(),
                    pass_fds=[theirs.fileno()],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                )
            self._child = process, ours
        return self._child

    @staticmethod
    def _wait(
        process: subprocess.Popen[bytes],
        connection: Connection,
        limits: Limits,
        watch: Callable[[], None],
    ) -> None:
        began_at = time.monotonic()
        # Most calls are answered sooner, and need no watching.
        if connection.poll(WATCH_INTERVAL_S):
            return
        child = psutil.Process(process.pid)
        cpu_limit_s = cpu_s([child]) + limits.time_s
        while not connection.poll(WATCH_INTERVAL_S):
            taken_s = time.monotonic() - began_at
            # Listing programs is slow, and one thread's CPU time cannot outrun the clock.
            if taken_s > limits.time_s and cpu_s([child, *_programs_of(process)]) > cpu_limit_s:
                raise SandboxError(f"This passed the time limit of {limits.time_s:g} seconds.")
            if taken_s > limits.clock_s:
                raise ServerError(
                    f"This was not done after {limits.clock_s:g} seconds. "
                    "The server may be overloaded."
                )
            if child.memory_info().rss > limits.memory_bytes:
                megabytes = limits.memory_bytes // MIB
                raise SandboxError(f"This passed the memory limit of {megabytes:,} MB.")
            watch()
