"""Brings a database that an earlier release wrote up to date."""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.models.functions import Now

from engine.errors import InputError
from engine.files import PARTIAL_PREFIX
from webapp.keeping.schema import applied_steps, is_from_later_release, models_at

# Any number will do, so long as every machine uses the same.
POSTGRESQL_LOCK = 0x50524553534D


def refuse_later_database() -> None:
    if is_from_later_release(applied_steps()):
        raise InputError(
            f"This site's database was written by a later Pressmark than {settings.VERSION}. "
            "Upgrade Pressmark, or restore a backup from this version into a new data folder."
        )


def copy_database() -> Path | None:
    """Keep a SQLite database as it is now, beside itself. None if there is nothing to copy."""
    steps = applied_steps()
    if connection.vendor != "sqlite" or not steps:
        return None
    # With the count in the name, a second try at a half-done upgrade spares the first copy.
    copy = settings.DATA_FOLDER / "database" / f"before-{settings.VERSION}-{len(steps)}.sqlite3"
    try:
        with tempfile.TemporaryDirectory(dir=copy.parent, prefix=PARTIAL_PREFIX) as folder:
            partial = Path(folder, copy.name)
            with closing(sqlite3.connect(partial)) as target:
                connection.connection.backup(target)
            partial.replace(copy)
    except (OSError, sqlite3.Error) as error:
        raise InputError(
            f"The database needs upgrading, but could not be copied first: {error}. "
            "It has not been changed."
        ) from None
    return copy


def refuse_workers_elsewhere() -> None:
    """Other machines share no lock file with this one, but their workers hold leases."""
    from webapp.runs.leases import LEASE

    steps = applied_steps()
    if connection.vendor == "sqlite" or not any(app == "runs" for app, _ in steps):
        return
    workers = models_at(steps).get_model("runs", "Worker")._base_manager
    if hosts := set(workers.filter(seen_at__gte=Now() - LEASE).values_list("host", flat=True)):
        raise InputError(
            f"The database needs upgrading, but has workers on {', '.join(sorted(hosts))}. "
            "Stop them, and try again."
        )


def migrate() -> None:
    call_command("migrate", verbosity=0)


@contextmanager
def one_machine_at_a_time() -> Iterator[None]:
    if connection.vendor != "postgresql":
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [POSTGRESQL_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [POSTGRESQL_LOCK])
