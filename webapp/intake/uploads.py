"""Opening a batch, taking files into it and closing it. No file is parsed here."""

from collections.abc import Sequence
from datetime import timedelta
from typing import IO

from django.core.files import File
from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.db.models.functions import Now

from engine.errors import InputError
from engine.reading.names import clean_path
from webapp.accounts.models import User
from webapp.collections.models import Collection
from webapp.collections.sections import switches
from webapp.documents.analyses import tasks_for
from webapp.documents.models import Document, Outcome, Upload, UploadedFile, Volumes
from webapp.intake import expected
from webapp.intake.assembling import AssemblePackages
from webapp.intake.ingest import ReadFiles, enlist, new_file, store_contents
from webapp.intake.texts import AttachTexts
from webapp.parts import parts, with_dependants
from webapp.runs.lifecycle import close_run, lock_run, retry_run, start_run
from webapp.runs.models import ACTIVE, RunState

IMPLICIT_IDLE = timedelta(seconds=5)
# Long enough to come back after a broken connection, and to send one huge file.
ABANDONED_IDLE = timedelta(hours=1)


@transaction.atomic
def open_upload(
    collection: Collection,
    user: User | None,
    *,
    name: str = "",
    volumes: str = Volumes.AUTO,
    is_implicit: bool = False,
    text_of: Document | None = None,
) -> Upload:
    switched_on = (key for key, _ in switches() if key not in collection.switched_off)
    wanted = [key for own in switched_on for key in with_dependants(own)]
    always = [task for part in parts() for task in part.after_upload]
    following = tasks_for(collection, wanted)
    title = f"Upload of {name}" if name else "Upload"
    run = start_run(
        collection,
        title,
        [ReadFiles, AssemblePackages, AttachTexts, *always, *following],
        by=user,
        is_open=True,
    )
    upload = collection.uploads.create(
        run=run,
        volumes=volumes,
        is_implicit=is_implicit,
        last_file_at=Now(),
        text_of=text_of.pk if text_of else None,
    )
    run.result_url = upload.get_absolute_url()
    run.save(update_fields=["result_url"])
    return upload


def open_uploads(collection: Collection, user: User | None) -> QuerySet[Upload]:
    return collection.uploads.filter(run__is_open=True, run__started_by=user)


def resume_or_open(collection: Collection, user: User | None, name: str, volumes: str) -> Upload:
    """The same folder, sent again, goes on with its interrupted batch."""
    interrupted = open_uploads(collection, user).filter(
        is_implicit=False, run__title=f"Upload of {name}", volumes=volumes
    )
    return interrupted.first() or open_upload(collection, user, name=name, volumes=volumes)


@transaction.atomic
def expect(upload: Upload, paths: Sequence[str], *, more: bool = False) -> None:
    """Note which files will come. With `more`, this is not yet the whole list."""
    _keep_open(upload)
    expected.add_expected(upload, paths, more=more)


def receive(
    collection: Collection,
    user: User | None,
    content: IO[bytes] | File,
    path: str,
    *,
    upload: Upload | None = None,
    stamp: str = "",
) -> UploadedFile:
    """Store a file and queue its reading, in `upload` or else in the person's open batch."""
    file = _stored(content, path)
    file.stamp = stamp
    with transaction.atomic():
        take_files(upload or _implicit_upload(collection, user), [file])
    return file


def receive_text(
    document: Document, user: User, content: IO[bytes] | File, path: str
) -> UploadedFile:
    """A file or a ZIP that is to be this document's text, as an upload of its own."""
    file = _stored(content, path)
    with transaction.atomic():
        upload = open_upload(document.collection, user, name=file.name, text_of=document)
        take_files(upload, [file])
        close_upload(upload)
    return file


def refuse_unread(upload: Upload, path: str, reason: str) -> UploadedFile:
    """Record a file that could not even be sent."""
    file = UploadedFile(path=clean_path(path), size_bytes=0, outcome=Outcome.REFUSED, reason=reason)
    take_files(upload, [file])
    return file


def _stored(content: IO[bytes] | File, path: str) -> UploadedFile:
    file = new_file(clean_path(path), File(content).size)
    store_contents([(file, content)])
    return file


def _implicit_upload(collection: Collection, user: User | None) -> Upload:
    # The lock keeps two files that arrive together from opening a batch each.
    collection.lock()
    upload = open_uploads(collection, user).filter(is_implicit=True).first()
    if upload and lock_run(upload.run_id).is_open:
        return upload
    return open_upload(collection, user, is_implicit=True)


def _keep_open(upload: Upload) -> None:
    if not lock_run(upload.run_id).is_open:
        raise InputError("This upload has been closed or cancelled. Start a new one.")
    Upload.objects.filter(pk=upload.pk).update(last_file_at=Now())


@transaction.atomic
def take_files(upload: Upload, files: Sequence[UploadedFile]) -> None:
    """Given their unsaved records, once their contents have been stored."""
    _keep_open(upload)
    expected.note_arrival(upload, [file.path for file in files])
    enlist(upload, files)


@transaction.atomic
def close_upload(upload: Upload, why_missing: str = expected.CLOSED_WITHOUT) -> None:
    # First, since closing may plan the next stage at once.
    if lock_run(upload.run_id).is_open:
        expected.note_missing(upload, why_missing)
        close_run(upload.run)


@transaction.atomic
def resume_upload(upload: Upload) -> None:
    """Take up a cancelled upload with what has arrived, unless someone else just has."""
    if lock_run(upload.run_id).state == RunState.CANCELLED:
        retry_run(upload.run)


def close_idle_uploads() -> None:
    idle = Q(last_file_at__lt=Now() - ABANDONED_IDLE) | Q(
        is_implicit=True, last_file_at__lt=Now() - IMPLICIT_IDLE
    )
    for upload in Upload.objects.filter(idle, run__state__in=ACTIVE, run__is_open=True):
        close_upload(upload, expected.ABANDONED_WITHOUT)


def outcome_counts(upload: Upload) -> dict[Outcome, int]:
    counts = dict(upload.files.values_list("outcome").annotate(Count("id")).order_by())
    return {outcome: counts[outcome] for outcome in Outcome if outcome in counts}
