"""Adding documents to a collection, once each."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from django.db.models import F

from engine import limits
from engine.geometry import Raster
from engine.reading.paged import Size
from engine.text.packing import Packed
from webapp.documents.models import Document, Outcome, Page, UploadedFile
from webapp.parts import analyses
from webapp.search.indexing import index_document
from webapp.text import layers

NAME_LENGTH = 1000


@dataclass(frozen=True)
class NewPage:
    sha256: str
    index: int
    size: Size
    layer: Packed | None = None
    file_name: str = ""
    stored_as: Raster | None = None

    def row(self, document: Document, number: int) -> Page:
        return Page(
            document=document,
            number=number,
            original_id=self.sha256,
            index=self.index,
            file_name=self.file_name,
            width=self.size.width,
            height=self.size.height,
            stored_as=self.stored_as,
            text=self.layer.text if self.layer else "",
        )


def image_page(file: UploadedFile) -> NewPage:
    image = file.image or {}
    size = Size(image["width"], image["height"])
    return NewPage(file.sha256, 0, size, file_name=file.name, stored_as=image["stored_as"])


def add_file(
    file: UploadedFile,
    format: str,
    pages: Sequence[NewPage],
    words: Mapping[int, str] | None = None,
) -> None:
    """Make one file a document, or mark it as a duplicate."""
    document, is_new = Document.objects.get_or_create(
        collection_id=file.upload.collection_id,
        sha256=file.sha256,
        defaults={
            "name": file.name[:NAME_LENGTH],
            "path": file.path,
            "format": format,
            "size_bytes": file.size_bytes,
            "page_count": len(pages),
            "has_text": any(page.layer and page.layer.text.strip() for page in pages),
        },
    )
    if is_new:
        rows = [page.row(document, number) for number, page in enumerate(pages, 1)]
        Page.objects.bulk_create(rows, batch_size=500)
        index_document(document.pk, words or {})
        layers.begin_pages(document, rows, [page.layer for page in pages])
        file.settle(Outcome.ADDED, document=document)
    else:
        settle_duplicate(file, document)


def settle_duplicate(file: UploadedFile, document: Document) -> None:
    part = "Already a page of" if document.is_volume else "The same as"
    file.settle(Outcome.DUPLICATE, f"{part} “{document}”.", document)


def add_volume(files: Sequence[UploadedFile], warning: str) -> Document:
    """Make page images, in order, a volume; or complete one of which a part came earlier."""
    collection_id = files[0].upload.collection_id
    sha256 = hashlib.sha256("".join(file.sha256 for file in files).encode()).hexdigest()
    document = Document.objects.filter(collection_id=collection_id, sha256=sha256).first()
    known_names = {file.name for file in files}
    if document is None:
        document = _earlier_part(collection_id, files) or Document(collection_id=collection_id)
        if document.pk:
            document = layers.lock(document)
        if not document.is_volume:
            document.path, document.format = files[0].folder, Document.VOLUME
            document.name = _volume_name(files[0].folder)
        document.sha256, document.warning, document.page_count = sha256, warning, len(files)
        document.size_bytes = sum(file.size_bytes for file in files)
        document.save()
        known_names = _fill_pages(document, files)
    for number, file in enumerate(files, 1):
        if file.outcome == Outcome.PENDING and file.name in known_names:
            settle_duplicate(file, document)
        elif file.outcome == Outcome.PENDING:
            file.settle(Outcome.ADDED, f"Page {number} of a volume.", document)
    return document


def _volume_name(folder: str) -> str:
    path = PurePosixPath(folder or "Volume")
    return (path.stem if path.suffix.lower() == ".zip" else path.name)[:NAME_LENGTH]


def _earlier_part(collection_id: int, files: Sequence[UploadedFile]) -> Document | None:
    """The longest document from this folder whose pages are all among these files."""
    pages = {(file.name, file.sha256) for file in files}
    # By way of its first page, which is indexed as a path is not.
    first_pages = Page.objects.filter(original__in={file.sha256 for file in files}, number=1)
    documents = Document.objects.filter(
        pk__in=first_pages.values("document"),
        collection_id=collection_id,
        page_count__lt=len(files),
    )
    volumes = documents.filter(format=Document.VOLUME, path=files[0].folder)
    lone_pages = documents.filter(
        sha256__in={file.sha256 for file in files}, path__in=[file.path for file in files]
    )
    for document in [*volumes.order_by("-page_count"), *lone_pages]:
        if pages.issuperset(document.pages.values_list("file_name", "original")):
            return document
    return None


def _fill_pages(document: Document, files: Sequence[UploadedFile]) -> set[str]:
    """Give the document these pages, keeping those that it has. Returns their names."""
    kept = {page.file_name: page for page in document.pages.all()}
    # Out of the way first, since no two pages may have one number even for a moment.
    document.pages.update(number=F("number") + limits.PAGES)
    new_pages = []
    for number, file in enumerate(files, 1):
        if file.name in kept:
            kept[file.name].number = number
        else:
            new_pages.append(image_page(file).row(document, number))
    Page.objects.bulk_update(kept.values(), ["number"], batch_size=500)
    Page.objects.bulk_create(new_pages, batch_size=500)
    # A volume of release 0.1.0 that has no layers yet gets them for all its pages at once.
    if document.text_digest or not kept:
        layers.begin_pages(document, new_pages, [None] * len(new_pages))
    if kept:
        layers.reindex(document, range(1, len(files) + 1))
        for analysis in analyses():
            if analysis.renumbered:
                analysis.renumbered(document)
    return set(kept)
