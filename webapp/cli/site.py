"""What every site command does first."""

import signal
import threading

import django
from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from engine.errors import InputError


def open_site() -> None:
    """Load Django and bring the data folder, new or old, up to date."""
    try:
        django.setup()
        with FileLock(settings.DATA_FOLDER / "migrate.lock"):
            executor = MigrationExecutor(connection)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                call_command("migrate", verbosity=0)
    except OSError as error:
        raise InputError(
            f"The data folder cannot be used: {error}. Set PRESSMARK_DATA to another."
        ) from None
    except OperationalError as error:
        raise InputError(f"The database cannot be used: {error}") from None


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
