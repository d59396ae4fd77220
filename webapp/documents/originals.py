"""Stores files once, by checksum, and sweeps away those that nothing refers to."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import IO

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Now

from engine import limits
from engine.errors import InputError
from webapp.batching import Value, batches
from webapp.collections.traces import Scope
from webapp.documents.images import forget_images
from webapp.documents.models import Original, original_path, storage_name
from webapp.documents.references import is_referred_to
from webapp.documents.storage import sweep_partial_files
from webapp.documents.sweep_lock import leave_to_sweep
from webapp.room import is_any_disk_full, require_room
from webapp.runs.models import Item
from webapp.runs.site_storage import require_storage
from webapp.runs.soundness import fault_of

# Time enough for whoever stored a file to refer to it.
GRACE = timedelta(hours=6)
# Time enough for a request to. What filled a disk is often what came last.
GRACE_WHEN_FULL = timedelta(minutes=2)
# A lot's files are open together, and must be written well within that time.
LOT_FILES, LOT_BYTES = 50, 64 * limits.MIB
# Writing a small file is mostly waiting for the disk to confirm it.
WRITERS = 8


def store_original(stream: IO[bytes] | File) -> Original:
    return store_originals([stream])[0]


def store_originals(streams: Sequence[IO[bytes] | File]) -> list[Original]:
    """Call this outside a transaction: it may write gigabytes. It repairs faulty copies."""
    contents = [File(stream) for stream in streams]
    if any(content.size > limits.FILE_BYTES for content in contents):
        raise InputError(too_large())
    require_storage()
    # Also for a file that is there, or a full disk would show that another collection has it.
    require_room()
    originals = [Original(_checksum(one), one.size, stored_at=Now()) for one in contents]
    # The rows come first and are fresh, so that the sweep leaves these files alone.
    _record(originals)
    pairs = zip(originals, contents, strict=True)
    faulty = {one: content for one, content in pairs if fault_of(original_path(one.sha256))}
    try:
        with ThreadPoolExecutor(WRITERS) as writers:
            # A file that comes alone may be huge, and a writer would keep Ctrl-C waiting for it.
            list((writers.map if len(faulty) > 1 else map)(_write, faulty, faulty.values()))
    except OSError:
        for original in faulty:
            _forget_unwritten(original.sha256)
        raise
    # Someone who failed to write the same file meanwhile has taken the row back.
    _record(faulty)
    return originals


def _write(original: Original, content: File) -> None:
    default_storage.save(storage_name(original.sha256), content)
    forget_images(original.sha256)


def too_large() -> str:
    return f"This file is larger than {limits.FILE_BYTES // limits.GIB} GB. Split it."


def in_lots(files: Iterable[Value], size_of: Callable[[Value], int]) -> Iterator[list[Value]]:
    """So many as may be stored together."""
    lot: list[Value] = []
    lot_bytes = 0
    for file in files:
        size_bytes = size_of(file)
        if lot and (len(lot) == LOT_FILES or lot_bytes + size_bytes > LOT_BYTES):
            yield lot
            lot, lot_bytes = [], 0
        lot.append(file)
        lot_bytes += size_bytes
    if lot:
        yield lot


def _checksum(content: File) -> str:
    checksum = hashlib.sha256()
    for chunk in content.chunks():
        checksum.update(chunk)
    return checksum.hexdigest()


def _record(originals: Iterable[Original]) -> None:
    # In one order, or two who store the same files could deadlock.
    Original.objects.bulk_create(
        sorted(set(originals), key=lambda one: one.sha256),
        update_conflicts=True,
        unique_fields=["sha256"],
        update_fields=["stored_at"],
    )


@transaction.atomic
def _forget_unwritten(sha256: str) -> None:
    original = _unreferenced().select_for_update().filter(pk=sha256).first()
    if original and not default_storage.exists(storage_name(sha256)):
        original.delete()


def store_file(path: Path) -> Original:
    with path.open("rb") as stream:
        return store_original(stream)


def _unreferenced() -> QuerySet[Original]:
    return Original.objects.exclude(is_referred_to(Original))


def unclaimed_originals() -> QuerySet[Original]:
    """Those that nothing refers to, and that no item under way may be about to refer to."""
    may_refer_to_it = Item.objects.filter(
        worker__isnull=False, claimed_at__lte=OuterRef("stored_at")
    )
    return _unreferenced().exclude(Exists(may_refer_to_it))


def _unused() -> QuerySet[Original]:
    if is_any_disk_full():
        return unclaimed_originals().filter(stored_at__lt=Now() - GRACE_WHEN_FULL)
    return _unreferenced().filter(stored_at__lt=Now() - GRACE)


def sweep_originals() -> None:
    sweep_partial_files(Path(settings.MEDIA_ROOT))
    for sha256 in list(_unused().values_list("sha256", flat=True)):
        # A file at a time, so that a backup which starts now need not wait for a long sweep.
        with leave_to_sweep() as may_sweep, transaction.atomic():
            if not may_sweep:
                return
            if original := _unused().select_for_update().filter(pk=sha256).first():
                original.delete()
                default_storage.delete(storage_name(sha256))
                forget_images(sha256)


def clear_disk(scope: Scope) -> None:
    """Files need no time of grace if nobody can still be about to refer to them."""
    early = Original.objects.filter(stored_at__lte=scope.given_up_at)
    unused = unclaimed_originals().filter(stored_at__lte=scope.given_up_at)
    for batch in batches(list(unused.values_list("pk", flat=True))):
        early.filter(pk__in=batch).update(stored_at=Now() - 2 * GRACE)
    sweep_originals()
    # Those of a server that was killed. A request that is still reading one has it open.
    for spooled in settings.SCRATCH_FOLDER.glob("*.upload*"):
        with suppress(FileNotFoundError):
            if spooled.stat().st_mtime <= scope.given_up_at.timestamp():
                spooled.unlink()
