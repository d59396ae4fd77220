"""Rebuilds a site from a backup: all of it, or none."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError, DataError, connection, transaction

from engine.errors import InputError
from engine.files import write_atomically
from webapp.data_folder import store_secret_key
from webapp.documents.models import storage_name
from webapp.keeping import contents, schema, upgrades
from webapp.keeping.archive import (
    DAMAGED,
    FROM_LATER_RELEASE,
    ArchiveReader,
    Member,
    open_archive,
)
from webapp.keeping.contents import Summary
from webapp.keeping.stored_files import folders_of_files, storage_folder
from webapp.keeping.tables import Table
from webapp.runs import leases
from webapp.runs.models import StorageMark, Worker
from webapp.runs.site_storage import mark_storage

# Not the name that the server reads: the file declares commands, and a backup can come from anyone.
DORMANT_ENGINES = "engines.toml.restored"
# A site that has none of these has only been started.
SIGNS_OF_USE = ["accounts.User", "collections.Collection", "documents.Original"]


@dataclass(frozen=True)
class Restored:
    summary: Summary
    made_at: str
    secret_key: str
    engines_file: Path | None


def check_backup(path: Path) -> Summary:
    """Read a backup to its end, and raise what a restore would raise of the archive itself."""
    with open_archive(path) as archive:
        _steps_of(archive)
        for _ in archive.members():
            pass
    return Summary(**archive.summary)


def restore(path: Path) -> Restored:
    with open_archive(path) as archive:
        steps = _steps_of(archive)
        _refuse_site_in_use()
        try:
            # SQLite cannot change tables in a transaction unless its checks were already off.
            with (
                _arriving_files() as arriving,
                connection.constraint_checks_disabled(),
                transaction.atomic(),
            ):
                schema.migrate_to(steps)
                restored = _load(archive, steps, arriving)
        except (OSError, DatabaseError) as error:
            raise InputError(f"Nothing was restored: {error}") from None
    if not schema.is_up_to_date():
        upgrades.migrate()
    # A new mark, so that this site cannot be started on the files of the one that it copies.
    StorageMark.objects.all().delete()
    mark_storage()
    # The workers are gone. Their items are free at once, and lose no attempt.
    leases.retire(Worker.objects.all(), crashed_pids=())
    return restored


def _steps_of(archive: ArchiveReader) -> set[schema.Step]:
    steps = {(app, name) for app, name in archive.manifest["migrations"]}
    if schema.is_from_later_release(steps):
        raise InputError(FROM_LATER_RELEASE)
    return steps


def _refuse_site_in_use() -> None:
    apps = schema.models_at(schema.applied_steps())
    telling = [model for model in apps.get_models() if model._meta.label in SIGNS_OF_USE]
    if any(model._base_manager.exists() for model in telling):
        place = "data folder" if connection.vendor == "sqlite" else "database"
        raise InputError(f"This {place} already holds a site. Restore into a new {place}.")
    if folders_of_files(storage_folder()):
        raise InputError(f"{storage_folder()} already holds files. Restore into an empty folder.")


@contextmanager
def _arriving_files() -> Iterator[Path]:
    """A folder on the storage's own disk. What leaves it for the storage goes too on failure."""
    arriving = storage_folder() / ".restoring"
    # Left by a restore that was killed.
    shutil.rmtree(arriving, ignore_errors=True)
    try:
        yield arriving
    except BaseException:
        for folder in folders_of_files(storage_folder()):
            shutil.rmtree(folder)
        raise
    finally:
        shutil.rmtree(arriving, ignore_errors=True)


def _load(archive: ArchiveReader, steps: set[schema.Step], arriving: Path) -> Restored:
    tables = _emptied_tables(archive, steps)
    configuration = {}
    for member in archive.members():
        if (rows := contents.ROWS.fullmatch(member.name)) and rows["label"] in tables:
            _insert(member, tables[rows["label"]])
        elif file := contents.FILE.fullmatch(member.name):
            _write(member, arriving / storage_name(file["sha256"]))
        elif member.name in (contents.SECRET_KEY, contents.ENGINES):
            configuration[member.name] = member.unpacked()
        else:
            raise InputError(DAMAGED)
    for label, table in tables.items():
        if last_id := archive.manifest["tables"][label]["last_id"]:
            table.continue_ids_after(last_id)
    connection.check_constraints()

    for folder in folders_of_files(arriving):
        folder.rename(storage_folder() / folder.name)
    engines_file = None
    if contents.ENGINES in configuration:
        engines_file = settings.DATA_FOLDER / DORMANT_ENGINES
        with write_atomically(engines_file) as stream:
            stream.write(configuration[contents.ENGINES])
    secret_key = configuration[contents.SECRET_KEY].decode()
    store_secret_key(settings.DATA_FOLDER, secret_key)
    return Restored(
        Summary(**archive.summary), archive.manifest["made_at"], secret_key, engines_file
    )


def _emptied_tables(archive: ArchiveReader, steps: set[schema.Step]) -> dict[str, Table]:
    """Migrations may have put rows in them, which the backup has as well."""
    tables = {}
    for model in reversed(schema.kept_models(schema.models_at(steps))):
        label = model._meta.label_lower
        try:
            tables[label] = Table(model, archive.manifest["tables"][label]["fields"])
        except KeyError:
            raise InputError(f"This backup's table {label} is not that of any release.") from None
        tables[label].empty()
    return tables


def _insert(member: Member, table: Table) -> None:
    try:
        table.insert(member.unpacked().splitlines())
    except DataError as error:
        # SQLite takes text of any length, and NUL characters, which PostgreSQL does not.
        raise InputError(
            f"Nothing was restored: this database refuses a value in {member.name}: {error}"
        ) from None


def _write(member: Member, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("wb") as stream:
        stream.writelines(member.chunks())
        stream.flush()
        os.fsync(stream.fileno())
