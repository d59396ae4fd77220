"""What an erased document leaves in uploads, in the search index and on the disk."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import PurePosixPath

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

from engine.reading.names import IMAGE_SUFFIXES, suffix
from webapp.batching import batches
from webapp.collections.binnable import Reference, register_reference
from webapp.collections.models import Collection
from webapp.collections.traces import Scope, clears_traces
from webapp.documents.ingest import ReadFiles
from webapp.documents.models import Original, Outcome, UploadedFile
from webapp.documents.originals import GRACE, sweep_originals, unclaimed_originals
from webapp.documents.search.indexing import drop_deleted_words
from webapp.documents.volumes import AssembleVolumes
from webapp.runs.models import Run
from webapp.runs.traces import register_subject

DOCUMENT_OF_FILE = Reference("uploaded-files", UploadedFile, "document")
WITH_DOCUMENT = (Outcome.ADDED, Outcome.DUPLICATE)

register_reference(DOCUMENT_OF_FILE)
register_subject(ReadFiles, "file", UploadedFile)
register_subject(AssembleVolumes, "files", UploadedFile)
register_subject(AssembleVolumes, "folder", UploadedFile, "folder_key")


@clears_traces
def clear_search_index(scope: Scope) -> None:
    drop_deleted_words()


@clears_traces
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


@clears_traces
def clear_uploads(scope: Scope) -> None:
    for collection in Collection.objects.filter(pk__in=scope.collection_ids).exclude(uploads=None):
        files = UploadedFile.objects.filter(upload__collection=collection)
        if erased := _erased_files(collection, files):
            _remove([*erased, *_companions(erased, files)], files)


def _erased_files(collection: Collection, files: QuerySet[UploadedFile]) -> list[UploadedFile]:
    """A file also lacks its document while that is in the bin, which then notes the file."""
    with transaction.atomic():
        collection.lock()
        binned = DOCUMENT_OF_FILE.noted_in(collection.deletions.all())
        bereft = files.filter(outcome__in=WITH_DOCUMENT, document=None)
        return [file for file in bereft.iterator() if file.pk not in binned]


def _companions(erased: list[UploadedFile], files: QuerySet[UploadedFile]) -> list[UploadedFile]:
    """Records that only repeat their names: of their sidecars, refused pages and ZIPs.

    Any other refusal stays, since it is all that tells of a file that never got in.
    """
    stems = {(file.upload_id, _without_suffix(file.path)) for file in erased}
    erased_ids = {file.pk for file in erased}
    # A file that has its original is waiting for its upload to go on.
    spent = files.filter(original=None).exclude(outcome__in=WITH_DOCUMENT)
    held = files.exclude(pk__in=spent).values_list("pk", "path").iterator()
    in_use = _folders_of(path for pk, path in held if pk not in erased_ids)

    volumes = {(f.upload_id, f.folder) for f in erased if f.is_page and f.folder not in in_use}

    def is_its_own(file: UploadedFile) -> bool:
        if file.outcome == Outcome.SKIPPED:
            return (file.upload_id, _without_suffix(file.path)) in stems
        return (file.upload_id, file.folder) in volumes and suffix(file.path) in IMAGE_SUFFIXES

    records = list(spent)
    own = {file for file in records if is_its_own(file)}
    in_use |= _folders_of(f.path for f in records if f.outcome == Outcome.REFUSED and f not in own)
    emptied = _folders_of(file.path for file in erased) - in_use
    return [
        file
        for file in records
        if file in own or file.path in emptied or not emptied.isdisjoint(_folders_of([file.path]))
    ]


def _without_suffix(path: str) -> str:
    return path.removesuffix(PurePosixPath(path).suffix)


def _folders_of(paths: Iterable[str]) -> set[str]:
    """At every depth. A ZIP is the folder of its files."""
    folders = {PurePosixPath(folder) for folder in {path.rpartition("/")[0] for path in paths}}
    return {str(one) for folder in folders for one in (folder, *folder.parents)} - {"."}


def _remove(gone: list[UploadedFile], files: QuerySet[UploadedFile]) -> None:
    """The titles go first, since only the records tell which of them name an erased file."""
    by_upload: dict[int, list[UploadedFile]] = {}
    for file in gone:
        by_upload.setdefault(file.upload_id, []).append(file)
    for upload_id, own in by_upload.items():
        run, ids = Run.objects.get(upload=upload_id), {file.pk for file in own}
        rest = files.filter(upload=upload_id).values_list("pk", "path").iterator()
        kept_names = _names_in(path for pk, path in rest if pk not in ids)
        gone_names = _names_in(file.path for file in own) - kept_names
        if not kept_names or any(name in run.title for name in gone_names):
            Run.objects.filter(pk=run.pk).update(title="Upload")
    for batch in batches([file.pk for file in reversed(gone)]):
        UploadedFile.objects.filter(pk__in=batch).delete()


def _names_in(paths: Iterable[str]) -> set[str]:
    return {name for path in paths for name in path.split("/")}
