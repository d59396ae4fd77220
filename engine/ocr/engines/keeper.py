"""Runs and times one program, and ends all its processes when it or the caller has ended.

A process of its own, because a caller that is killed cannot clean up. It imports nothing of
Pressmark, so that it starts in milliseconds.
"""

import os
import resource
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path


def keep(stdout_path: str, command: list[str]) -> str:
    """The exit status and the CPU seconds taken, or else "!" and why the program did not start."""
    with Path(stdout_path).open("wb") as stdout:
        try:
            program = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=stdout, start_new_session=True
            )
        except OSError as error:
            return f"!{error.strerror}"

    def end_all() -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(program.pid, signal.SIGKILL)

    def end_with_caller() -> None:
        # The caller writes nothing, so this returns when it closes the pipe or dies.
        os.read(sys.stdin.fileno(), 1)
        end_all()

    threading.Thread(target=end_with_caller, daemon=True).start()
    status = program.wait()
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    end_all()
    return f"{status} {used.ru_utime + used.ru_stime}"


if __name__ == "__main__":
    with suppress(BrokenPipeError):
        os.write(sys.stdout.fileno(), keep(sys.argv[1], sys.argv[2:]).encode())
