"""Stand-ins for a parser at its worst. They run in sandboxes, so they import nothing of ours."""

import ctypes
import time


def segfault(*_):
    ctypes.string_at(0)


def hang(*_):
    time.sleep(600)


def hoard(megabytes):
    held = b"x" * (megabytes << 20)
    hang(held)


def divide_by_zero():
    return 1 / 0
