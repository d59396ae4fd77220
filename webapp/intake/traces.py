"""What an erased document leaves in uploads."""

from collections.abc import Iterable
from pathlib import PurePosixPath

from django.db import transaction
from django.db.models import QuerySet

from engine.reading.names import IMAGE_SUFFIXES, page_name, suffix
from engine.text.sidecars import may_be_text
from webapp.batching import batches
from webapp.collections import bin
from webapp.collections.binnable import Reference
from webapp.collections.models import Collection, Deletion
from webapp.collections.traces import Scope
from webapp.documents.binning import Documents
from webapp.documents.models import Outcome, UploadedFile
from webapp.findings.traces import forget_files
from webapp.intake.models import EarlierScan
from webapp.runs.models import Run

DOCUMENT_OF_FILE = Reference("uploaded-files", UploadedFile, "document")
WITH_DOCUMENT = (Outcome.ADDED, Outcome.ATTACHED, Outcome.KEPT, Outcome.DUPLICATE)


def clear_uploads(scope: Scope) -> None:
    for collection in Collection.objects.filter(pk__in=scope.collection_ids).exclude(uploads=None):
        files = UploadedFile.objects.filter(upload__collection=collection)
        if erased := _erased_files(collection, files):
            _remove([*erased, *_companions(erased, files)], files)


def clear_earlier_scans(scope: Scope) -> None:
    """They go with their volume, unless someone has taken them out of the bin."""
    orphans = EarlierScan.objects.filter(volume=None).values("scan__document")
    bin.give_up(Deletion.objects.filter(kind=Documents.key, thing_id__in=orphans))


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
    stems = {(file.upload_id, page_name(file.path)) for file in erased}
    erased_ids = {file.pk for file in erased}
    # A file that has its original is waiting for its upload to go on.
    spent = files.filter(original=None).exclude(outcome__in=WITH_DOCUMENT)
    held = files.exclude(pk__in=spent).values_list("pk", "path").iterator()
    in_use = _folders_of(path for pk, path in held if pk not in erased_ids)

    volumes = {(f.upload_id, f.folder) for f in erased if f.is_page and f.folder not in in_use}

    def is_its_own(file: UploadedFile) -> bool:
        if file.outcome == Outcome.SKIPPED or may_be_text(file.path):
            return (file.upload_id, page_name(file.path)) in stems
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
        kept, paths = [path for pk, path in rest if pk not in ids], {file.path for file in own}
        kept_names = _names_in(kept)
        gone_names = _names_in(paths) - kept_names
        forget_files(upload_id, paths, _folders_of(paths) - _folders_of(kept), gone_names)
        if not kept_names or any(name in run.title for name in gone_names):
            Run.objects.filter(pk=run.pk).update(title="Upload")
    for batch in batches([file.pk for file in reversed(gone)]):
        UploadedFile.objects.filter(pk__in=batch).delete()


def _names_in(paths: Iterable[str]) -> set[str]:
    return {name for path in paths for name in path.split("/")}
