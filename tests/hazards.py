"""Stand-ins for a parser at its worst. They run in sandboxes, so they import nothing of ours."""

import ctypes
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

FULL_DEVICE = Path("/dev/full")
# Endings by which a file asks the disk of tests/live/hazardous to fail it.
TOO_MUCH = b"%too much"
STALLING = b"%stalling"


def segfault(*_):
    ctypes.string_at(0)


def hang(*_):
    time.sleep(600)


def spin(*_):
    while True:
        pass


def spin_in_another_program():
    subprocess.run([sys.executable, "-c", "while True: pass"], check=True)


def be_killed():
    os.kill(os.getpid(), signal.SIGKILL)


def hoard(megabytes):
    held = b"x" * (megabytes << 20)
    hang(held)


def hang_in_another_program(pid_file):
    program = subprocess.Popen(["sleep", "600"])
    pid_file.write_text(str(program.pid))
    program.wait()


def hold(signals, name, pid):
    """Say who has come to this gate, and wait until the test opens it."""
    (signals / f"{name}.at.{pid}").touch()
    while not (signals / f"{name}.open").exists():
        time.sleep(0.05)


def divide_by_zero():
    return 1 / 0
