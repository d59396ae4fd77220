"""Holds back a little of the data disk, and gives it up when the rest is full.

Without it nobody could log in, delete anything or back up, since each of them has to write.
"""

import errno
import os
import shutil
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from engine.limits import MIB

RESERVE_BYTES = 32 * MIB
# A small disk cannot spare as much.
MOST_RESERVED = 0.05


def _reserve() -> Path:
    return settings.DATA_FOLDER / "reserve"


def _held_bytes() -> int:
    try:
        return _reserve().stat().st_size
    except FileNotFoundError:
        return 0


def _wanted_bytes(folder: Path) -> int:
    return min(RESERVE_BYTES, int(MOST_RESERVED * shutil.disk_usage(folder).total))


def is_data_disk_full() -> bool:
    """The reserve counts as free, so that giving it up does not change the answer."""
    folder = settings.DATA_FOLDER
    return shutil.disk_usage(folder).free + _held_bytes() < 2 * _wanted_bytes(folder)


def is_any_disk_full() -> bool:
    storage = settings.MEDIA_ROOT
    # A storage folder that is out of reach is another fault, which others report.
    with suppress(OSError):
        if shutil.disk_usage(storage).free < _wanted_bytes(storage):
            return True
    return is_data_disk_full()


def require_room() -> None:
    """For what would use up the reserve, or not fit."""
    if is_any_disk_full():
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def spend_reserve_if_full() -> None:
    if is_data_disk_full():
        _reserve().unlink(missing_ok=True)


def keep_reserve() -> None:
    spend_reserve_if_full()
    if not is_data_disk_full() and not _held_bytes():
        with suppress(OSError):
            # Random, since a file system that compresses would set nothing aside for zeros.
            _reserve().write_bytes(os.urandom(_wanted_bytes(settings.DATA_FOLDER)))
