"""An upload's second stage: each folder's page images become a volume, or documents."""

from collections.abc import Iterable, Sequence

from django.db.models import Min

from engine import limits
from engine.reading.names import IMAGE_SUFFIXES, named_alike, natural_key, suffix
from webapp.documents.library import add_file, add_volume, image_page, settle_duplicate
from webapp.documents.models import Outcome, Upload, UploadedFile, Volumes
from webapp.runs.models import Item, Run
from webapp.runs.tasks import NewItem, Task, Workbench, register_task
from webapp.ui.templatetags.ui import counted

MISSING_NAMES_SHOWN = 5


@register_task
class AssembleVolumes(Task[None]):
    name = "documents.assemble"
    label = "Putting page images together"

    def plan(self, run: Run) -> Iterable[NewItem]:
        images = run.upload.files.filter(outcome=Outcome.PENDING, image__isnull=False)
        folders = images.values_list("folder_key").annotate(Min("path"), first=Min("id"))
        for key, path, _ in folders.order_by("first"):
            yield NewItem(path.rpartition("/")[0] or "Loose images", {"folder": key})

    def compute(self, item: Item, workbench: Workbench) -> None:
        """The images have been read already; what is left is bookkeeping."""

    def store(self, item: Item, computed: None) -> None:
        _assemble(item.stage.run.upload, item.data["folder"])

    def give_up(self, item: Item) -> None:
        files = item.stage.run.upload.files.filter(folder_key=item.data["folder"])
        files.filter(outcome=Outcome.PENDING).update(outcome=Outcome.REFUSED, reason=item.error)


def _assemble(upload: Upload, folder_key: str) -> None:
    files = list(upload.files.filter(folder_key=folder_key).exclude(outcome=Outcome.SKIPPED))
    # A file that was sent twice, as after a broken connection, is still one page.
    distinct = {(file.path, file.sha256): file for file in reversed(files)}
    images = sorted(
        (file for file in distinct.values() if file.image), key=lambda file: natural_key(file.name)
    )
    unread = [file for file in distinct.values() if _is_unread_image(file)]
    holds_more = len(images) + len(unread) < len(distinct)
    waiting = [file for file in files if file.image and file.outcome == Outcome.PENDING]
    if _is_volume(upload, images, unread, holds_more):
        volume = add_volume(images, _missing_pages_warning(unread))
        for repeat in waiting:
            if repeat.outcome == Outcome.PENDING:
                settle_duplicate(repeat, volume)
    else:
        for file in waiting:
            add_file(file, (file.image or {})["format"], [image_page(file)])


def _is_unread_image(file: UploadedFile) -> bool:
    return file.outcome == Outcome.REFUSED and suffix(file.path) in IMAGE_SUFFIXES


def _is_volume(
    upload: Upload, images: Sequence[UploadedFile], unread: Sequence[UploadedFile], holds_more: bool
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
        and named_alike([*names, *(file.name for file in unread)])
        and not _has_subfolders(upload, images[0])
    )


def _has_subfolders(upload: Upload, image: UploadedFile) -> bool:
    below = upload.files.filter(path__startswith=f"{image.folder}/")
    others = below.exclude(folder_key=image.folder_key).exclude(outcome=Outcome.SKIPPED)
    # SQLite's LIKE ignores case, and another ZIP may have held a folder of the same name.
    return any(file.folder.startswith(f"{image.folder}/") for file in others.only("path"))


def _missing_pages_warning(unread: Sequence[UploadedFile]) -> str:
    if not unread:
        return ""
    names = sorted((file.name for file in unread), key=natural_key)
    listed = ", ".join(names[:MISSING_NAMES_SHOWN]) + ("…" if names[MISSING_NAMES_SHOWN:] else "")
    return (
        f"This volume lacks {counted(len(names), 'page')} that could not be read ({listed}). "
        "Upload the folder again with sound copies to complete it."
    )
