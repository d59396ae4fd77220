"""An upload's first stage: each file becomes a document, a page image, or more files."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from engine.errors import InputError
from engine.limits import MIB, TEXT_BYTES
from engine.packages.intake import Contents, examine
from engine.reading.archives import Member
from engine.reading.formats import IMAGE_FORMATS
from engine.reading.names import is_sidecar, is_system_file, is_table, suffix
from engine.sandbox import Limits, SandboxError
from engine.text.sidecars import may_be_text
from webapp.documents.models import Original, Outcome, Upload, UploadedFile, original_path
from webapp.documents.originals import store_file
from webapp.intake.library import NewPage, add_file
from webapp.intake.texts import why_no_document
from webapp.runs.lifecycle import add_items
from webapp.runs.models import Item, ItemState, Run
from webapp.runs.tasks import NewItem, Task, Workbench
from webapp.search.indexing import words_of_pages
from webapp.text.tasks import read_in_background
from webapp.ui.templatetags.ui import counted

LONG_READ_BYTES = 100 * MIB
CANCELLED = "The upload was cancelled before this file was added."
# Said of a file that crashed its parser or passed a limit, and of no fault of ours.
SAVE_IT_ANEW = "Saving the file with another program may help."
FOR_TEXT_ONLY = "Not a text file. Add documents under “Upload documents”."


def new_file(path: str, size_bytes: int, store: Callable[[], Original]) -> UploadedFile:
    """The unsaved record of a file, which is stored unless its name says to skip it."""
    file = UploadedFile(path=path, size_bytes=size_bytes)
    if is_system_file(path):
        file.outcome, file.reason = Outcome.SKIPPED, "A system file."
    elif (is_sidecar(path) or is_table(path)) and not (
        may_be_text(path) and size_bytes <= TEXT_BYTES
    ):
        file.outcome, file.reason = Outcome.SKIPPED, why_no_document(path)
    else:
        try:
            file.original = store()
            file.sha256 = file.original.sha256
        except InputError as refusal:
            file.outcome, file.reason = Outcome.REFUSED, str(refusal)
    return file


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
    add_items(
        upload.run.stages.get(task_name=ReadFiles.name),
        (
            NewItem(file.path, {"file": file.pk}, is_long=file.size_bytes > LONG_READ_BYTES)
            for file in files
            # A text waits until its page has come.
            if file.original_id and not may_be_text(file.path)
        ),
    )


@dataclass(frozen=True)
class ReadDocument:
    contents: Contents
    words: dict[int, str]


class ReadFiles(Task[ReadDocument | list[UploadedFile]]):
    name = "documents.read"
    label = "Reading files"
    limits = Limits(time_s=1800)
    subjects = {"file": (UploadedFile, "pk")}

    def plan(self, run: Run) -> Iterable[NewItem]:
        """Items are added as the files arrive."""
        return ()

    def compute(self, item: Item, workbench: Workbench) -> ReadDocument | list[UploadedFile]:
        file = UploadedFile.objects.get(pk=item.data["file"])
        try:
            found = workbench.call(
                examine, original_path(file.sha256), file.zip_depth, workbench.folder
            )
        except SandboxError as error:
            raise SandboxError(f"{error} {SAVE_IT_ANEW}") from error
        if isinstance(found, Contents):
            if file.upload.text_of:
                raise InputError(FOR_TEXT_ONLY)
            texts = (page.layer.text if page.layer else "" for page in found.pages)
            return ReadDocument(found, words_of_pages(texts))
        return [_member_file(file, member) for member in found]

    def store(self, item: Item, computed: ReadDocument | list[UploadedFile]) -> None:
        file = UploadedFile.objects.select_related("upload").get(pk=item.data["file"])
        if file.outcome != Outcome.PENDING:
            return
        if not isinstance(computed, ReadDocument):
            enlist(file.upload, computed, archive=file)
            kind = "PDF portfolio" if suffix(file.path) == ".pdf" else "ZIP"
            file.settle(Outcome.UNPACKED, f"A {kind} of {counted(len(computed), 'file')}.")
        elif (contents := computed.contents).format in IMAGE_FORMATS and len(contents.pages) == 1:
            # Whether it is a document or a page is known only when the batch is whole.
            (page,) = contents.pages
            file.image = {"format": contents.format, "stored_as": page.stored_as}
            file.image |= page.size._asdict()
            file.save()
        else:
            _add_file_and_twins(file, contents, computed.words)

    def give_up(self, item: Item) -> None:
        file = UploadedFile.objects.filter(pk=item.data["file"], outcome=Outcome.PENDING)
        if item.state == ItemState.REFUSED:
            file.update(outcome=Outcome.REFUSED, reason=item.error, original=None)
        else:
            outcome = Outcome.REFUSED if item.error.endswith(SAVE_IT_ANEW) else Outcome.FAILED
            file.update(outcome=outcome, reason=f"{item.error} The run can be retried.")

    def finished(self, run: Run) -> None:
        # A run that was stored by release 0.1.0 has no stage for text files.
        for file in run.upload.files.filter(outcome=Outcome.PENDING, image__isnull=True):
            if may_be_text(file.path):
                file.settle(Outcome.SKIPPED, why_no_document(file.path))
        read_in_background(run.collection)

    def cancelled(self, run: Run) -> None:
        waiting = run.upload.files.filter(outcome=Outcome.PENDING)
        waiting.update(outcome=Outcome.SKIPPED, reason=CANCELLED)

    def retried(self, run: Run) -> None:
        # Only the files that another try could add still have their original.
        run.upload.files.exclude(original=None).update(outcome=Outcome.PENDING, reason="")


def _member_file(archive: UploadedFile, member: Member) -> UploadedFile:
    def store() -> Original:
        if member.file is None:
            raise InputError(member.error)
        return store_file(member.file)

    return new_file(f"{archive.path}/{member.path}", member.size_bytes, store)


def _add_file_and_twins(file: UploadedFile, contents: Contents, words: dict[int, str]) -> None:
    """Of equal files, the first to arrive is the one added, whichever is read first."""
    pages = [
        NewPage(file.sha256, index, page.size, page.layer, stored_as=page.stored_as)
        for index, page in enumerate(contents.pages)
    ]
    # Asked for the outcome too, SQLite would take that index and scan every waiting file.
    for twin in file.upload.files.filter(sha256=file.sha256):
        if twin.outcome == Outcome.PENDING:
            add_file(twin, contents.format, pages, words)
