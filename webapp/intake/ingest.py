"""An upload's first stage: each file is opened, and each ZIP gives more files."""

import hashlib
import time
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import PurePosixPath
from typing import IO

from django.core.files import File

from engine import limits
from engine.errors import InputError
from engine.packages.intake import Contents, Glance, examine
from engine.packages.survey import may_describe
from engine.reading.archives import Member
from engine.reading.names import is_sidecar, is_system_file, is_table, suffix
from engine.sandbox import Limits, SandboxError
from webapp.documents.models import Outcome, Upload, UploadedFile, original_path
from webapp.documents.originals import in_lots, store_originals, too_large
from webapp.intake import clearing, expected
from webapp.intake.library import ReadDocument, add_document
from webapp.intake.texts import why_no_document
from webapp.runs.lifecycle import add_items
from webapp.runs.models import Item, ItemState, Run
from webapp.runs.tasks import BATCH_S, NewItem, SmallItemTask, Workbench
from webapp.text.tasks import read_in_background
from webapp.ui.templatetags.ui import counted

LONG_READ_BYTES = 100 * limits.MIB
CANCELLED = "The upload was cancelled before this file was added."
# Said of a file that crashed its parser or passed a limit, and of no fault of ours.
SAVE_IT_ANEW = "Saving the file with another program may help."
FOR_TEXT_ONLY = "Not a text file. Add documents under “Upload documents”."


def new_file(path: str, size_bytes: int, refusal: str = "") -> UploadedFile:
    """The unsaved record of a file, which is pending if its content is wanted."""
    file = UploadedFile(path=path, size_bytes=size_bytes)
    if is_system_file(path):
        file.outcome, file.reason = Outcome.SKIPPED, "A system file."
    elif refusal or size_bytes > limits.FILE_BYTES:
        file.outcome, file.reason = Outcome.REFUSED, refusal or too_large()
    return file


def store_contents(files: Sequence[tuple[UploadedFile, IO[bytes] | File]]) -> None:
    """Of those that are pending. Call this outside a transaction."""
    if wanted := [(file, content) for file, content in files if file.outcome == Outcome.PENDING]:
        originals = store_originals([content for _, content in wanted])
        for (file, _), original in zip(wanted, originals, strict=True):
            file.original, file.sha256 = original, original.sha256


def enlist(
    upload: Upload, files: Sequence[UploadedFile], archive: UploadedFile | None = None
) -> None:
    """Save the records, and queue the files that are to be read."""
    for file in files:
        file.upload = upload
        file.zip_depth = archive.zip_depth + 1 if archive else 0
        # A digest, because a long path would not fit in an index.
        place = f"{archive.pk if archive else ''}/{file.folder}"
        file.folder_key = hashlib.sha256(place.encode()).hexdigest()
    UploadedFile.objects.bulk_create(files, batch_size=500)
    if any(may_describe(file.path) for file in files):
        Upload.objects.filter(pk=upload.pk).update(may_have_packages=True)
    add_items(
        upload.run.stages.get(task_name=ReadFiles.name),
        (
            NewItem(file.path, {"file": file.pk}, is_long=file.size_bytes > LONG_READ_BYTES)
            for file in files
            # A text or a list waits until what it speaks of has come.
            if file.original_id and not (is_sidecar(file.path) or is_table(file.path))
        ),
    )


Opened = ReadDocument | Glance | InputError | list[UploadedFile]


class ReadFiles(SmallItemTask[Opened]):
    """A file that no package can claim is added or refused at once. The others wait."""

    name = "documents.read"
    label = "Reading files"
    limits = Limits(time_s=1800)
    subjects = {"file": (UploadedFile, "pk")}

    def plan(self, run: Run) -> Iterable[NewItem]:
        """Items are added as the files arrive."""
        return ()

    def compute_batch(self, items: Sequence[Item], workbench: Workbench) -> list[Opened]:
        computed: list[Opened] = []
        deadline = time.monotonic() + BATCH_S
        for file in _files_of(items):
            computed.append(_open(file, workbench))
            # An archive has used the workbench's folder.
            if isinstance(computed[-1], list) or time.monotonic() > deadline:
                break
        return computed

    def store_batch(self, items: Sequence[Item], computed: Sequence[Opened]) -> None:
        pairs = zip(_files_of(items), computed, strict=True)
        waiting = [(file, opened) for file, opened in pairs if file.outcome == Outcome.PENDING]
        for file, opened in waiting:
            if isinstance(opened, ReadDocument):
                add_document(file, opened)
            elif isinstance(opened, list):
                _add_members(file, opened)
            else:
                seen = opened._asdict() if isinstance(opened, Glance) else {"fault": str(opened)}
                UploadedFile.objects.filter(pk=file.pk).update(image=seen)

    def give_up(self, item: Item) -> None:
        file = UploadedFile.objects.filter(pk=item.data["file"], outcome=Outcome.PENDING)
        if item.state == ItemState.REFUSED:
            file.update(outcome=Outcome.REFUSED, reason=item.error, original=None)
        else:
            outcome = Outcome.REFUSED if item.error.endswith(SAVE_IT_ANEW) else Outcome.FAILED
            file.update(outcome=outcome, reason=f"{item.error} The run can be retried.")

    def finished(self, run: Run) -> None:
        # Such as the manifests of a file that was refused, or the texts of a run of release 0.1.0.
        for file in run.upload.files.filter(outcome=Outcome.PENDING):
            file.settle(Outcome.SKIPPED, why_no_document(file.path))
        _release_archives(run)
        clearing.clear_mended(run.upload)
        read_in_background(run.collection)

    def cancelled(self, run: Run) -> None:
        waiting = run.upload.files.filter(outcome=Outcome.PENDING)
        waiting.update(outcome=Outcome.SKIPPED, reason=CANCELLED)
        _release_archives(run)
        expected.note_missing(run.upload, expected.CANCELLED_WITHOUT)

    def retried(self, run: Run) -> None:
        clearing.count_again(run.upload)
        # Only the files that another try could add still have their original.
        waiting = run.upload.files.exclude(original=None).exclude(outcome=Outcome.UNPACKED)
        waiting.update(outcome=Outcome.PENDING, reason="")


def _files_of(items: Sequence[Item]) -> list[UploadedFile]:
    """Raises ObjectDoesNotExist if one has been erased."""
    upload = Upload.objects.select_related("run").get(run=items[0].stage.run_id)
    files = UploadedFile.objects.in_bulk([item.data["file"] for item in items])
    if len(files) < len(items):
        raise UploadedFile.DoesNotExist
    for file in files.values():
        file.upload = upload
    return [files[item.data["file"]] for item in items]


def _open(file: UploadedFile, workbench: Workbench) -> Opened:
    stored, is_loose = original_path(file.sha256), _is_loose(file)
    try:
        found = workbench.call(examine, stored, file.zip_depth, workbench.folder, is_loose)
    except SandboxError as error:
        raise SandboxError(f"{error} {SAVE_IT_ANEW}") from error
    except InputError as refusal:
        if is_loose:
            raise
        return refusal
    if isinstance(found, list):
        return _stored_members(_folder_for(file), found)
    if file.upload.text_of:
        raise InputError(FOR_TEXT_ONLY)
    return ReadDocument.of(found) if isinstance(found, Contents) else found


def _is_loose(file: UploadedFile) -> bool:
    """Whether no package has come that could claim it, and none is still to come."""
    upload = file.upload
    is_all_known = upload.is_announced or not upload.run.is_open
    # A script that names no batch and no folder is sending documents one by one.
    stands_alone = upload.is_implicit and not file.folder
    return bool(upload.text_of) or (not upload.may_have_packages and (is_all_known or stands_alone))


def _release_archives(run: Run) -> None:
    run.upload.files.filter(outcome=Outcome.UNPACKED).update(original=None)


def _folder_for(archive: UploadedFile) -> str:
    """The files of two different ZIPs of one name must not mix."""
    namesakes = archive.upload.files.filter(folder_key=archive.folder_key, path=archive.path)
    contents = list(dict.fromkeys(namesakes.exclude(sha256="").values_list("sha256", flat=True)))
    if not (place := contents.index(archive.sha256)):
        return archive.path
    ending = PurePosixPath(archive.path).suffix
    return f"{archive.path.removesuffix(ending)} ({place + 1}){ending}"


def _stored_members(folder: str, members: Sequence[Member]) -> list[UploadedFile]:
    files = [new_file(f"{folder}/{one.path}", one.size_bytes, one.error) for one in members]
    unpacked = [(file, one.file) for file, one in zip(files, members, strict=True) if one.file]
    for lot in in_lots(unpacked, lambda pair: pair[0].size_bytes):
        with ExitStack() as opened:
            store_contents([(file, opened.enter_context(path.open("rb"))) for file, path in lot])
    return files


def _add_members(archive: UploadedFile, members: Sequence[UploadedFile]) -> None:
    enlist(archive.upload, members, archive=archive)
    kind = "PDF portfolio" if suffix(archive.path) == ".pdf" else "ZIP"
    # It keeps its original until the run ends, since a list may give its checksum.
    archive.outcome = Outcome.UNPACKED
    archive.reason = f"A {kind} of {counted(len(members), 'file')}."
    archive.save()
