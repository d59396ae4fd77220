"""An upload's second stage: each folder's page images become a volume, or documents."""

from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from django.db.models import Min, QuerySet

from engine import limits
from engine.reading.names import IMAGE_SUFFIXES, named_alike, natural_key, suffix
from engine.text.sidecars import may_be_text
from webapp.documents.models import KEPT_OUT, Outcome, Upload, UploadedFile, Volumes
from webapp.intake.library import add_file, add_volume, image_page, settle_duplicate
from webapp.runs.lifecycle import add_items
from webapp.runs.models import Item, Run
from webapp.runs.tasks import NewItem, Task, Workbench
from webapp.ui.templatetags.ui import counted

MISSING_NAMES_SHOWN = 5
# Storing an item keeps SQLite's other writers waiting, so it has to be brief.
DOCUMENTS_AN_ITEM = 100


class AssembleVolumes(Task[None]):
    """An item is a folder or, once that has proved to be no volume, some of its `files`."""

    name = "documents.assemble"
    label = "Putting page images together"
    subjects = {"files": (UploadedFile, "pk"), "folder": (UploadedFile, "folder_key")}

    def plan(self, run: Run) -> Iterable[NewItem]:
        images = run.upload.files.filter(outcome=Outcome.PENDING, image__isnull=False)
        folders = images.values_list("folder_key").annotate(Min("path"), first=Min("id"))
        parents = _folders_with_subfolders(run.upload)
        for key, path, _ in folders.order_by("first"):
            folder = path.rpartition("/")[0]
            data = {"folder": key, "has_subfolders": folder in parents}
            yield NewItem(folder or "Loose images", data)

    def compute(self, item: Item, workbench: Workbench) -> None:
        """The images have been read already; what is left is bookkeeping."""

    def store(self, item: Item, computed: None) -> None:
        if "files" in item.data:
            _add_singly(_files_of(item).filter(outcome=Outcome.PENDING))
        else:
            _assemble(item)

    def give_up(self, item: Item) -> None:
        waiting = _files_of(item).filter(outcome=Outcome.PENDING, image__isnull=False)
        waiting.update(outcome=Outcome.FAILED, reason=item.error)


def _files_of(item: Item) -> QuerySet[UploadedFile]:
    files = item.stage.run.upload.files
    if "files" in item.data:
        return files.filter(pk__in=item.data["files"])
    return files.filter(folder_key=item.data["folder"])


def _assemble(item: Item) -> None:
    unskipped = _files_of(item).exclude(outcome=Outcome.SKIPPED)
    files = [file for file in unskipped if not may_be_text(file.path)]
    # A file that was sent twice, as after a broken connection, is still one page.
    distinct = {(file.path, file.sha256): file for file in reversed(files)}
    images = sorted(
        (file for file in distinct.values() if file.image), key=lambda file: natural_key(file.name)
    )
    read_paths = {file.path for file in images}
    # A page that was refused and then sent again in good order is not missing.
    unread = {file.name for file in files if _is_unread_image(file) and file.path not in read_paths}
    holds_more = item.data["has_subfolders"] or not all(
        file.image or _is_unread_image(file) for file in files
    )
    waiting = [file for file in files if file.image and file.outcome == Outcome.PENDING]
    if _is_volume(item.stage.run.upload, images, unread, holds_more):
        volume = add_volume(images, _missing_pages_warning(unread))
        for repeat in waiting:
            if repeat.outcome == Outcome.PENDING:
                settle_duplicate(repeat, volume)
    else:
        _add_singly(waiting[:DOCUMENTS_AN_ITEM])
        _leave_to_further_items(item, [file.pk for file in waiting[DOCUMENTS_AN_ITEM:]])


def _add_singly(images: Iterable[UploadedFile]) -> None:
    for file in images:
        add_file(file, (file.image or {})["format"], [image_page(file)])


def _leave_to_further_items(item: Item, file_ids: Sequence[int]) -> None:
    starts = range(0, len(file_ids), DOCUMENTS_AN_ITEM)
    batches = (file_ids[start : start + DOCUMENTS_AN_ITEM] for start in starts)
    add_items(item.stage, (NewItem(item.label, {"files": batch}) for batch in batches))


def _is_unread_image(file: UploadedFile) -> bool:
    return file.outcome in KEPT_OUT and suffix(file.path) in IMAGE_SUFFIXES


def _is_volume(
    upload: Upload, images: Sequence[UploadedFile], unread: set[str], holds_more: bool
) -> bool:
    names = [file.name for file in images]
    if not 1 < len(names) <= limits.PAGES or len(set(names)) < len(names):
        return False
    if upload.volumes != Volumes.AUTO:
        return upload.volumes == Volumes.ALWAYS
    folder = images[0].folder
    # The same pages in two formats, as 1.tif and 1.jpg, are not one run of pages.
    stems = {name.rpartition(".")[0] or name for name in names}
    return (
        bool(folder)
        and not holds_more
        and len(stems) == len(names)
        and named_alike([*names, *unread])
    )


def _folders_with_subfolders(upload: Upload) -> set[str]:
    paths = upload.files.exclude(outcome=Outcome.SKIPPED).values_list("path", flat=True)
    folders = {path.rpartition("/")[0] for path in paths.iterator() if not may_be_text(path)}
    return {str(parent) for folder in folders for parent in PurePosixPath(folder).parents}


def _missing_pages_warning(unread: set[str]) -> str:
    if not unread:
        return ""
    names = sorted(unread, key=natural_key)
    listed = ", ".join(names[:MISSING_NAMES_SHOWN]) + ("…" if names[MISSING_NAMES_SHOWN:] else "")
    return (
        f"This volume lacks {counted(len(names), 'page')} that could not be read ({listed}). "
        "Upload the folder again with sound copies to complete it."
    )
