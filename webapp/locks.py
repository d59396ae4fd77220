"""File locks that many may share or one may hold. They end with their process, however it ends."""

import fcntl
from pathlib import Path
from typing import IO


def open_lock(path: Path) -> IO[bytes]:
    """Closing the file releases the lock."""
    # NFS shares only a file that is open for reading, and reserves only one open for writing.
    return path.open("a+b")


def try_lock(lock: IO[bytes], *, shared: bool) -> bool:
    try:
        fcntl.flock(lock, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def wait_to_share(lock: IO[bytes]) -> None:
    fcntl.flock(lock, fcntl.LOCK_SH)


def wait_to_hold(lock: IO[bytes]) -> None:
    fcntl.flock(lock, fcntl.LOCK_EX)
