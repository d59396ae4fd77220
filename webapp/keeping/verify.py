"""Checks the database against itself and against the stored files, while the site runs."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from django.db import DatabaseError, connection
from django.db.models import Count, F, Model

from engine.cli.output import with_progress
from webapp.batching import BATCH, in_batches
from webapp.documents.models import Document, Original, Page, original_path
from webapp.documents.references import references_to
from webapp.documents.sweep_lock import sweep_held_off
from webapp.keeping.stored_files import (
    in_use,
    is_wrong_storage,
    storage_folder,
    wrong_storage_message,
)
from webapp.runs.soundness import fault_of

HOLDERS_NAMED = 3


def problems() -> Iterator[str]:
    """A sentence for each thing that is wrong."""
    with sweep_held_off():
        for check in (_database_faults, _incomplete_documents, _storage_faults):
            try:
                yield from check()
            except DatabaseError as error:
                yield f"The database is damaged: {error}"


def _database_faults() -> Iterator[str]:
    # PostgreSQL has no such check built in, and cannot be written to with its keys switched off.
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA integrity_check")
            yield from (f"The database is damaged: {fault}" for (fault,) in cursor if fault != "ok")
            cursor.execute("PRAGMA foreign_key_check")
            for table, row, other_table, _ in cursor:
                yield f"Row {row} of {table} refers to a row of {other_table} that is not there."


def _incomplete_documents() -> Iterator[str]:
    counted = Document._base_manager.annotate(found=Count("pages")).select_related("collection")
    for document in counted.exclude(found=F("page_count")).iterator():
        yield f"The {_named(document)} has {document.found} of its {document.page_count} pages."


def _storage_faults() -> Iterator[str]:
    if is_wrong_storage():
        yield wrong_storage_message()
    yield from _faulty_files()
    yield from _unknown_files()


def _faulty_files() -> Iterator[str]:
    for sha256 in with_progress(_checksums(), in_use(Original).count(), "Checking files"):
        if fault := fault_of(original_path(sha256)):
            yield f"{original_path(sha256)} {fault}. It belongs to {_holders(sha256)}."


def _checksums() -> Iterator[str]:
    # In short queries: one left open for hours would keep the database from reusing space.
    checksums, last = in_use(Original).order_by("pk").values_list("pk", flat=True), ""
    while batch := list(checksums.filter(pk__gt=last)[:BATCH]):
        yield from batch
        last = batch[-1]


def _holders(sha256: str) -> str:
    names: dict[str, None] = {}
    for rows in references_to(Original, sha256):
        if rows.model is Page:
            rows = Document._base_manager.filter(pk__in=rows.values("document"))
        names |= dict.fromkeys(map(_named, rows[: HOLDERS_NAMED + 1]))
    more = " and more" if len(names) > HOLDERS_NAMED else ""
    return ", ".join(islice(names, HOLDERS_NAMED)) + more


def _named(row: Model) -> str:
    collection = getattr(row, "collection", None)
    return f"{row._meta.verbose_name} “{row}”" + (f" in “{collection}”" if collection else "")


def _unknown_files() -> Iterator[str]:
    """A file's row is made before the file, so an upload under way is never among these."""
    for batch in in_batches(_files_under(storage_folder()), BATCH):
        known = Original.objects.filter(pk__in=[p.name for p in batch if p.name.isascii()])
        places = set(map(original_path, known.values_list("pk", flat=True)))
        yield from (f"{path} is not known to the database." for path in batch if path not in places)


def _files_under(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        # Locks, files that are being written, and what file systems leave about.
        if not (path.name.startswith(".") or path.name == "lost+found"):
            yield from _files_under(path) if path.is_dir() else [path]
