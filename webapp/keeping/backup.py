"""Writes a running site into one archive."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import IO

from django.conf import settings
from django.db import DatabaseError
from django.db.models import Model
from django.utils import timezone

from engine import limits
from engine.cli.output import with_progress
from engine.errors import InputError
from engine.files import write_atomically
from engine.ocr.engines.catalogue import configuration_file
from webapp.documents.models import original_path
from webapp.documents.sweep_lock import sweep_held_off
from webapp.keeping import contents, schema
from webapp.keeping.archive import ArchiveWriter
from webapp.keeping.contents import Summary
from webapp.keeping.stored_files import in_use
from webapp.keeping.tables import Table, snapshot
from webapp.runs.soundness import DAMAGED, fault_of

# Tar needs a member's size first, so a table is written in parts that fit in memory.
PART_BYTES = 4 * limits.MIB


def back_up(target: Path, *, overwrite: bool = False) -> Summary:
    if target.exists() and not (overwrite and target.is_file()):
        raise InputError(f"{target} is already there. Choose another name, or add --overwrite.")
    try:
        # Held from before the snapshot, so that every file which it names stays until copied.
        with sweep_held_off(), write_atomically(target.resolve()) as stream:
            os.fchmod(stream.fileno(), 0o600)
            summary = _write(stream, target.resolve().parent)
            if summary.faulty_files and target.exists():
                raise InputError(
                    f"Some stored files are missing or damaged, so {target}, which may hold good "
                    "copies, has been kept. Back up under another name, and run `pressmark verify`."
                )
    except OSError as error:
        raise InputError(f"The backup cannot be written to {target}: {error}.") from None
    except DatabaseError as error:
        raise InputError(f"No backup was made, as the database cannot be read: {error}") from None
    return summary


def _write(stream: IO[bytes], target_folder: Path) -> Summary:
    summary = Summary()
    # Not on the data disk, whose being full may be the reason for this backup.
    with tempfile.TemporaryFile("w+", dir=target_folder) as file_list:
        with snapshot():
            steps = schema.applied_steps()
            apps = schema.models_at(steps)
            tables = [Table(model) for model in schema.kept_models(apps)]
            archive = ArchiveWriter(stream, _manifest(steps, tables))
            _add_configuration(archive)
            summary.rows = sum(_add_rows(archive, table) for table in tables)
            originals = apps.get_model("documents", "Original")
            file_count = _list_files(originals, file_list)
        # The files may take hours, for which the database need not keep a snapshot.
        for sha256 in with_progress(map(str.strip, file_list), file_count, "Copying files"):
            _add_file(archive, sha256, summary)
    archive.seal(asdict(summary))
    return summary


def _manifest(steps: set[schema.Step], tables: list[Table]) -> dict[str, object]:
    return {
        "version": settings.VERSION,
        "made_at": timezone.now().isoformat(timespec="seconds"),
        "migrations": sorted(steps),
        "tables": {
            table.label: {"fields": table.field_names, "last_id": table.last_id()}
            for table in tables
        },
    }


def _add_configuration(archive: ArchiveWriter) -> None:
    archive.add_packed(contents.SECRET_KEY, settings.SECRET_KEY.encode())
    if (engines := configuration_file()) and engines.exists():
        archive.add_packed(contents.ENGINES, engines.read_bytes())


def _add_rows(archive: ArchiveWriter, table: Table) -> int:
    count = 0
    for number, part in enumerate(_parts(table.lines()), start=1):
        archive.add_packed(contents.rows_member(table.label, number), part)
        count += part.count(b"\n")
    return count


def _parts(lines: Iterable[bytes]) -> Iterator[bytes]:
    part = bytearray()
    for line in lines:
        part += line
        if len(part) >= PART_BYTES:
            yield bytes(part)
            part.clear()
    if part:
        yield bytes(part)


def _list_files(originals: type[Model], file_list: IO[str]) -> int:
    held = in_use(originals).order_by("pk").values_list("pk", flat=True)
    count = 0
    for sha256 in held.iterator():
        print(sha256, file=file_list)
        count += 1
    file_list.seek(0)
    return count


def _add_file(archive: ArchiveWriter, sha256: str, summary: Summary) -> None:
    # Read once beforehand, because a failure halfway through a member would spoil the archive.
    fault = fault_of(original_path(sha256))
    summary.faulty_files += bool(fault)
    # A damaged scan is still better than none.
    if fault in ("", DAMAGED):
        with original_path(sha256).open("rb") as stream:
            size_bytes = os.fstat(stream.fileno()).st_size
            archive.add(contents.file_member(sha256), stream, size_bytes)
        summary.files += 1
        summary.file_bytes += size_bytes
