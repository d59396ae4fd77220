"""The files that a sender has announced. Callers hold the lock of the upload's run."""

import hashlib
from collections.abc import Iterable

from engine.packages.survey import may_describe
from engine.reading.names import clean_path, is_system_file
from webapp.batching import BATCH, batches
from webapp.documents.models import Outcome, Upload, UploadedFile
from webapp.intake.models import ExpectedFile

CLOSED_WITHOUT = "The upload was closed before this file had arrived. Send it again."
CANCELLED_WITHOUT = "The upload was cancelled before this file had arrived. Send it again."
ABANDONED_WITHOUT = "The sending broke off before this file had arrived. Send it again."


def add_expected(upload: Upload, paths: Iterable[str], *, more: bool) -> None:
    wanted = [path for path in dict.fromkeys(map(clean_path, paths)) if not is_system_file(path)]
    for batch in batches(wanted):
        beside = upload.files.filter(folder_key__in={_folder_key(path) for path in batch})
        arrived = set(beside.filter(path__in=batch).values_list("path", flat=True))
        ExpectedFile.objects.bulk_create(
            (
                ExpectedFile(upload=upload, path=path, path_key=_digest(path))
                for path in batch
                if path not in arrived
            ),
            ignore_conflicts=True,
        )
    own = Upload.objects.filter(pk=upload.pk)
    own.update(is_announced=not more)
    if any(map(may_describe, wanted)):
        own.update(may_have_packages=True)


def note_arrival(upload: Upload, paths: Iterable[str]) -> None:
    upload.expected.filter(path_key__in=list(map(_digest, paths))).delete()


def note_missing(upload: Upload, reason: str) -> None:
    """No more will come, so each file that is still expected gets its outcome."""
    missing = (
        UploadedFile(
            upload=upload,
            path=path,
            folder_key=_folder_key(path),
            size_bytes=0,
            outcome=Outcome.MISSING,
            reason=reason,
        )
        for path in upload.expected.order_by("pk").values_list("path", flat=True)
    )
    UploadedFile.objects.bulk_create(missing, batch_size=BATCH)
    upload.expected.all().delete()


def _folder_key(path: str) -> str:
    """That of a file which is sent by itself, in no ZIP."""
    return _digest(f"/{path.rpartition('/')[0]}")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
