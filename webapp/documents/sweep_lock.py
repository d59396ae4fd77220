"""Keeps the sweep away from stored files while a backup or a check is reading them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from django.core.files.storage import default_storage

from engine.errors import InputError
from webapp.locks import open_lock, try_lock, wait_to_share


def _lock() -> IO[bytes]:
    # Among the files, because every machine that can sweep them sees that folder.
    path = Path(default_storage.path(".sweep.lock"))
    try:
        return open_lock(path)
    except OSError as error:
        raise InputError(
            f"The storage folder {path.parent} cannot be used: {error.strerror}. Mount it or, "
            "if its files are lost for good, run “pressmark verify --adopt-storage”."
        ) from None


@contextmanager
def sweep_held_off() -> Iterator[None]:
    with _lock() as lock:
        wait_to_share(lock)
        yield


@contextmanager
def leave_to_sweep() -> Iterator[bool]:
    """False while someone is holding the sweep off."""
    with _lock() as lock:
        yield try_lock(lock, shared=False)
