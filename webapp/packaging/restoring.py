"""Gives each document that came in one of our own bags its details, text and labels back.

Every step adds only what is not there, so one that broke off can be done again.
"""

from collections.abc import Iterable, Sequence
from typing import IO, Any

from django.db import transaction

from engine.errors import InputError
from engine.packages.findings import Finding, Kind
from engine.packages.package import STATE_FILE
from engine.reading.names import clean_path
from engine.text.layer import Source
from engine.text.packing import Packed
from engine.text.unpacking import checked_layers
from webapp.batching import in_batches
from webapp.documents.analyses import OF_DOCUMENT, document_of, documents_of
from webapp.documents.models import Document, Page, Upload, original_path
from webapp.findings import recording
from webapp.findings.models import Check, State
from webapp.intake.models import Description
from webapp.packaging import state
from webapp.packaging.labels import add_genres, restore_labels
from webapp.runs.models import Item, Run
from webapp.runs.soundness import sound
from webapp.runs.tasks import NewItem, Task, Workbench
from webapp.text import layers
from webapp.text.layers import NewLayer
from webapp.text.models import TextLayer

# In one transaction, which keeps SQLite's other writers waiting.
PAGES_AT_ONCE = 16
LONG_DOCUMENT = 300
OWN_SOURCES = (Source.PDF, Source.PDF_OCR)


class RestoreDocuments(Task[None]):
    name = "packaging.restore"
    label = "Restoring what came in Pressmark's bags"
    subjects = OF_DOCUMENT

    def plan(self, run: Run) -> Iterable[NewItem]:
        due = documents_of(run).filter(description__awaits_restoring=True)
        rows = due.values_list("pk", "name", "page_count").iterator()
        return (NewItem(name, {"document": pk}, pages > LONG_DOCUMENT) for pk, name, pages in rows)

    def compute(self, item: Item, workbench: Workbench) -> None:
        document, upload = document_of(item), item.stage.run.upload
        try:
            with _state_of(document) as file:
                _restore(upload, document, file, workbench)
        except InputError as fault:
            message = (
                f"{STATE_FILE} cannot be used, so this document lacks text or corrections that "
                f"it had. {fault} Then upload the bag again."
            )
            _note(upload, document, message)
            raise InputError(message) from None

    def store(self, item: Item, computed: None) -> None:
        document = document_of(item)
        Description.objects.filter(document=document).update(awaits_restoring=False)
        _note(item.stage.run.upload, document, "")


def _state_of(document: Document) -> IO[bytes]:
    changed = document.findings.filter(kind=Kind.CHECKSUM, path__endswith=STATE_FILE)
    kept = document.kept_files.filter(path=STATE_FILE).last()
    if not kept or changed.filter(state=State.OPEN).exists():
        raise InputError("It did not come, or fails its checksum. Get a sound copy.")
    return sound(original_path(kept.original_id)).open("rb")


def _note(upload: Upload, document: Document, message: str) -> None:
    """Without a message, an earlier one is mended."""
    path = document.files.filter(path__endswith=STATE_FILE).values_list("path", flat=True).last()
    found = [Finding(Kind.UNREADABLE, path, message)] if path and message else []
    among = document.findings.filter(kind=Kind.UNREADABLE, path__endswith=STATE_FILE)
    recording.record(upload, document, Check.FILES, found, among=among)


def _restore(upload: Upload, document: Document, file: IO[bytes], workbench: Workbench) -> None:
    said = state.read_document(file)
    if said["page_count"] != document.page_count:
        raise InputError(f"It is of a document with another number of pages. {state.REMEDY}")
    with transaction.atomic():
        now = _locked(document)
        _describe(now, said)
        add_genres(upload, said)
        restore_labels(upload, state.OF_DOCUMENTS, {document.pk: said["labels"]})
    for pages in in_batches(list(document.pages.defer("text")), PAGES_AT_ONCE):
        lines = {page: state.read_page(file, page.number) for page in pages}
        written = [[one["packed"] for one in line["layers"]] for line in lines.values()]
        try:
            packed = workbench.call(checked_layers, written)
        except InputError as fault:
            raise InputError(f"{fault} {state.REMEDY}") from None
        with transaction.atomic():
            now = _locked(document)
            _describe_pages(lines)
            _restore_layers(now, lines, packed)
            labels = {page.pk: line["labels"] for page, line in lines.items()}
            restore_labels(upload, state.OF_PAGES, labels)


def _locked(document: Document) -> Document:
    document.collection.lock()
    if (now := layers.lock(document)).sha256 != document.sha256:
        raise InputError("The document's pages were changed meanwhile. Delete the document.")
    return now


def _describe(document: Document, said: dict[str, Any]) -> None:
    """Nobody can edit a path. Once it is restored, a name that differs is someone's own."""
    path = said["path"] and clean_path(said["path"])
    details = {} if document.path == path else {"name": said["name"], "path": path}
    said = said | {"other_ids": "\n".join(" ".join(one.split()) for one in said["other_ids"])}
    for name in "catalogue_id", "group", "other_ids", "warning":
        details[name] = getattr(document, name) or said[name]
    Document.objects.filter(pk=document.pk).update(**details)


def _describe_pages(lines: dict[Page, dict[str, Any]]) -> None:
    changed = []
    for page, line in lines.items():
        was = page.file_name, page.label, page.size
        page.label = line["printed_number"]
        page.file_name = line["file_name"] and clean_path(line["file_name"]).replace("/", "_")
        if not page.has_image:
            page.width, page.height = line["width"], line["height"]
        if was != (page.file_name, page.label, page.size):
            changed.append(page)
    Page.objects.bulk_update(changed, ["file_name", "label", "width", "height"])


def _restore_layers(
    document: Document, lines: dict[Page, dict[str, Any]], packed: Sequence[Sequence[Packed]]
) -> None:
    had = layers.rows_by_page(lines)
    changed = [
        page.pk
        for (page, line), own in zip(lines.items(), packed, strict=True)
        if _restore_page(page, had[page.pk], line["layers"], own)
    ]
    if changed:
        layers.settle(document, changed, is_urgent=False)


def _restore_page(
    page: Page, had: list[TextLayer], said: Sequence[dict[str, Any]], packed: Sequence[Packed]
) -> bool:
    """Whether it has changed. A choice of layer that was made on this site stays."""
    may_choose, is_changed = not any(row.is_chosen for row in had), False
    rows: dict[int, TextLayer] = {}
    for index, (one, layer) in enumerate(zip(said, packed, strict=True)):
        if row := next((row for row in had if bytes(row.content) == layer.content), None):
            had.remove(row)
        else:
            if layer.source in OWN_SOURCES:
                # Another release has read the same PDF in another way.
                page.layers.filter(source__in=OWN_SOURCES).delete()
            row = NewLayer(page.pk, layer, file_name=one["file_name"]).row()
            row.is_rereading, row.is_better = one["is_rereading"], one["is_better"]
            row.compared_with = rows.get(one["compared_with"])
            row.save()
            is_changed = True
        if may_choose and one["is_chosen"]:
            page.layers.filter(pk=row.pk).update(is_chosen=True)
            may_choose, is_changed = False, True
        rows[index] = row
    return is_changed
