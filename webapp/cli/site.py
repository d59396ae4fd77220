"""What every site command does first."""

import os
import signal
import sqlite3
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from typing import IO

import click
import django
from django.conf import settings
from django.db import DatabaseError, connection
from filelock import FileLock

from engine.errors import InputError
from engine.sandbox import CHILD_ENVIRONMENT
from webapp.keeping import schema, upgrades
from webapp.locks import open_lock, try_lock, wait_to_share
from webapp.room import is_data_disk_full, spend_reserve_if_full


def load_django() -> None:
    # Before NumPy starts its threads, since workers may be copies of this process.
    os.environ.update(CHILD_ENVIRONMENT)
    with _explaining_faults():
        django.setup()
        # SQLite needs a little room even to read.
        spend_reserve_if_full()


def open_site(*, upgrade: bool = True, is_asked_to_migrate: bool = False) -> None:
    """Load Django and bring the data folder up to date. Without `upgrade`, only a new one."""
    load_django()
    with _explaining_faults(), FileLock(settings.DATA_FOLDER / "migrate.lock"):
        if not try_lock(_use_lock(), shared=True):
            raise InputError(f"A backup is being restored into {settings.DATA_FOLDER}. Wait.")
        if not upgrade:
            _connect_without_room()
        upgrades.refuse_later_database()
        if (upgrade or not schema.applied_steps()) and not schema.is_up_to_date():
            if connection.vendor != "sqlite" and schema.applied_steps():
                _insist_on_backup(is_asked_to_migrate)
            _upgrade()


def reserve_site() -> None:
    """Load Django, and keep every other command out of the data folder until this one ends."""
    load_django()
    with _explaining_faults(), FileLock(settings.DATA_FOLDER / "migrate.lock"):
        if not try_lock(_use_lock(), shared=False):
            raise InputError(f"{settings.DATA_FOLDER} is in use. Restore into a new data folder.")
        upgrades.refuse_later_database()


def _connect_without_room() -> None:
    """SQLite's first reader makes a file to share with others, unless it keeps them out."""
    if connection.vendor != "sqlite" or not is_data_disk_full():
        return
    try:
        with closing(sqlite3.connect(connection.settings_dict["NAME"])) as probe:
            probe.execute("PRAGMA schema_version")
    except sqlite3.OperationalError:
        options = connection.settings_dict["OPTIONS"]
        options["init_command"] = f"PRAGMA locking_mode=EXCLUSIVE; {options['init_command']}"


def _insist_on_backup(is_asked_to_migrate: bool) -> None:
    advice = (
        "The database needs upgrading, and Pressmark keeps no copy of a PostgreSQL database. "
        "Back it up first, with `pressmark backup FILE`"
    )
    if not is_asked_to_migrate:
        raise InputError(f"{advice}, and then run `pressmark migrate`.")
    click.echo(f"{advice}.", err=True)
    if sys.stdin.isatty() and not click.confirm("Upgrade it now?", err=True):
        raise InputError("The database has not been changed.")


def _upgrade() -> None:
    if not try_lock(_use_lock(), shared=False):
        raise InputError(
            f"The database needs upgrading, but {settings.DATA_FOLDER} is in use. "
            "Stop the server and its workers, or let the backup end, and try again."
        )
    with upgrades.one_machine_at_a_time():
        # Another machine may have done it meanwhile.
        if not schema.is_up_to_date():
            upgrades.refuse_workers_elsewhere()
            if copy := upgrades.copy_database():
                click.echo(f"Upgrading the database. A copy of it as it was is in {copy}", err=True)
            upgrades.migrate()
    wait_to_share(_use_lock())


@cache
def _use_lock() -> IO[bytes]:
    """Every command shares it for as long as it runs. An upgrade or a restore needs it alone."""
    return open_lock(settings.DATA_FOLDER / "use.lock")


@contextmanager
def _explaining_faults() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"The data folder cannot be used: {error}. Set PRESSMARK_DATA to another."
        ) from None
    except DatabaseError as error:
        cause = f" The disk of {settings.DATA_FOLDER} is full." if is_data_disk_full() else ""
        raise InputError(f"The database cannot be used: {error}.{cause}") from None


def stop_signal() -> threading.Event:
    """An event that Ctrl-C, `kill` or closing the terminal sets."""
    stopping = threading.Event()

    def stop(*_: object) -> None:
        # On a thread, because the interrupted code may hold the event's lock.
        threading.Thread(target=stopping.set).start()

    signal.signal(signal.SIGINT, stop)
    signal.signal(signal.SIGTERM, stop)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, stop)
    return stopping
