"""A lock by name, for all threads and machines of a site. It ends with its holder's process."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from django import db
from django.conf import settings

from webapp.locks import open_lock, wait_to_hold


def turn_at(hex_key: str) -> AbstractContextManager[None]:
    """Wait until nobody else is inside with this key."""
    # SQLite has no named locks, but a site that uses it is on one machine.
    return _file_lock(hex_key) if db.connection.vendor == "sqlite" else _advisory_lock(hex_key)


@contextmanager
def _file_lock(hex_key: str) -> Iterator[None]:
    path = settings.SCRATCH_FOLDER / f"{hex_key}.lock"
    while True:
        with open_lock(path) as lock:
            wait_to_hold(lock)
            # Each holder removes the file, so one that was waited for may no longer be the lock.
            if os.fstat(lock.fileno()).st_nlink:
                try:
                    yield
                finally:
                    path.unlink(missing_ok=True)
                return


@contextmanager
def _advisory_lock(hex_key: str) -> Iterator[None]:
    number = int(hex_key[:15], 16)
    with db.connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [number])
    try:
        yield
    finally:
        try:
            with db.connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [number])
        except db.Error:
            db.connection.close()  # Which releases it too.
