"""Whether a stored file still has the checksum that it is named by.

A parser cannot tell our damage from the user's, and may not notice it at all, so it is asked first.
"""

import hashlib
import time
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from django.conf import settings

from engine.errors import ServerError
from webapp.runs.site_storage import require_storage

DAMAGED = "does not match its checksum"
# A book is opened for every few pages, and may take seconds to sum. Decay changes no date, so
# even a file that seems untouched is summed again after this long.
TRUSTED_S = 600
TRUSTED_FILES = 4096
# A call that is given a longer list opens only a few of them, and summing all could take minutes.
FILES_OF_A_VOLUME = 32


class StoredFileError(ServerError):
    def __init__(self, fault: str) -> None:
        super().__init__(
            f"The server's copy of a file {fault}. Uploading that file again repairs it, "
            "or an administrator can take it from a backup."
        )


def fault_of(stored: Path) -> str:
    """Empty if the file is sound."""
    try:
        with stored.open("rb") as stream:
            is_sound = hashlib.file_digest(stream, "sha256").hexdigest() == stored.name
    except FileNotFoundError:
        return "is missing"
    except OSError as error:
        return f"cannot be read ({error.strerror})"
    return "" if is_sound else DAMAGED


def sound(stored: Path) -> Path:
    """The same path, once the file has been read and found to be sound."""
    if fault := fault_of(stored):
        require_storage()
        raise StoredFileError("is damaged" if fault == DAMAGED else fault)
    return stored


def check_stored_files(arguments: Iterable[object], *, whole_volumes: bool = False) -> None:
    """Those among a call's arguments, and in their lists."""
    for argument in arguments:
        if isinstance(argument, list | tuple):
            check_stored_files(argument if whole_volumes else argument[:FILES_OF_A_VOLUME])
        elif isinstance(argument, Path) and _is_stored(argument):
            _check_unless_trusted(argument)


def _is_stored(path: Path) -> bool:
    # Not merely within it: the storage folder may hold the data folder, and so scratch files.
    return path.parent == Path(settings.MEDIA_ROOT, path.name[:2], path.name[2:4])


def _check_unless_trusted(stored: Path) -> None:
    try:
        stat = stored.stat()
    except OSError:
        sound(stored)
    else:
        _check_once(stored, stat.st_size, stat.st_ctime_ns, time.monotonic() // TRUSTED_S)


@lru_cache(TRUSTED_FILES)
def _check_once(stored: Path, *_state: float) -> None:
    sound(stored)
