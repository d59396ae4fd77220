"""Runs one of an engine's commands, with no shell and within the engine's limits."""

import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from engine.errors import ServerError
from engine.limits import MIB, TEXT_BYTES
from engine.ocr.engines import keeper
from engine.ocr.engines.engine import Engine
from engine.reading.names import CONTROLS_AND_SURROGATES
from engine.sandbox import Limits, cpu_s

STDOUT, STDERR = "stdout", "stderr"
WATCH_INTERVAL_S = 0.25
QUOTED_BYTES = 300
# The site's secrets, and settings of our own processes that would upset another's.
WITHHELD_VARIABLES = ("PRESSMARK_", "DATABASE_URL", "PYTHONPATH", "MALLOC_")


@dataclass(frozen=True)
class Ending:
    # Of CPU time.
    seconds: float
    error: str = ""


def run_command(engine: Engine, command: Sequence[str], folder: Path) -> Ending:
    """What it prints is left in `folder`.

    ServerError means that it never started, ran out of time or was killed: no finding about it.
    """
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(WITHHELD_VARIABLES)}
    with (
        (folder / STDERR).open("wb") as stderr,
        # Leaving this block closes the keeper's input, at which it ends the engine.
        subprocess.Popen(
            [sys.executable, "-I", "-S", keeper.__file__, STDOUT, *command],
            cwd=folder,
            # Pages are read side by side, one core each.
            env=inherited | {"OMP_THREAD_LIMIT": "1", **engine.environment},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            start_new_session=True,
        ) as process,
    ):
        assert process.stdout
        began = time.monotonic()
        while not select.select([process.stdout], [], [], WATCH_INTERVAL_S)[0]:
            processes = psutil.Process(process.pid).children(recursive=True)
            seconds = cpu_s(processes)
            _check_time(engine, seconds, time.monotonic() - began)
            if limit := _limit_passed(engine, processes, folder):
                return Ending(seconds, f"{engine.name} passed the {limit}, and was stopped.")
        answer = process.stdout.read().decode()
    if answer.startswith("!") or not answer:
        cause = answer[1:] or "it was killed"
        raise ServerError(f"{engine.name} could not be started ({cause}). Tell an administrator.")
    status, taken = answer.split()
    if int(status) == -signal.SIGKILL:
        raise ServerError(f"{engine.name} was killed. The server may be short of memory.")
    return Ending(float(taken), _failure(engine, int(status), folder))


def last_words(folder: Path) -> str:
    """The end of what the engine printed, on one line and without this machine's folder."""
    with (folder / STDERR).open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - 10 * QUOTED_BYTES))
        said = file.read().decode(errors="replace").replace(f"{folder}/", "")
    return CONTROLS_AND_SURROGATES.sub("\ufffd", " ".join(said.split()))[-QUOTED_BYTES:]


def _failure(engine: Engine, status: int, folder: Path) -> str:
    if status == 0:
        return ""
    how = f"crashed ({signal.strsignal(-status)})" if status < 0 else f"failed (status {status})"
    said = last_words(folder)
    return f"{engine.name} {how}." + (f" It said: {said}" if said else "")


def _check_time(engine: Engine, used_s: float, taken_s: float) -> None:
    limits = Limits(engine.timeout_s)
    if used_s > limits.time_s:
        raise ServerError(
            f"{engine.name} passed the time limit of {limits.time_s:g} seconds of CPU time, "
            "and was stopped."
        )
    if taken_s > limits.clock_s:
        raise ServerError(
            f"{engine.name} passed the time limit of {limits.clock_s:g} seconds by the clock, "
            "and was stopped. It hung, or the server is overloaded."
        )


def _limit_passed(engine: Engine, processes: list[psutil.Process], folder: Path) -> str:
    # Processes and files may go while they are counted.
    with suppress(psutil.Error, FileNotFoundError):
        if sum(process.memory_info().rss for process in processes) > engine.memory_mb * MIB:
            return f"memory limit of {engine.memory_mb:,} MB"
        written = [folder / STDOUT, folder / STDERR, *folder.glob("output.*")]
        if max(file.stat().st_size for file in written) > TEXT_BYTES:
            return f"limit of {TEXT_BYTES // MIB} MB of output"
    return ""
