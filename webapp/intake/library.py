"""Adding a file to a collection as a document, once."""

from dataclasses import dataclass
from typing import Self
from uuid import UUID, uuid4

from engine.geometry import Size
from engine.packages.intake import Contents, Glance, PageContents
from webapp.documents.models import LABEL_LENGTH, Document, Outcome, Page, UploadedFile, Volumes
from webapp.intake.models import Description
from webapp.search.indexing import index_document, words_of_pages
from webapp.text import layers

NAME_LENGTH = 1000


@dataclass(frozen=True)
class ReadDocument:
    contents: Contents
    words: dict[int, str]

    @classmethod
    def of(cls, contents: Contents) -> Self:
        texts = (page.layer.text if page.layer else "" for page in contents.pages)
        return cls(contents, words_of_pages(texts))

    @classmethod
    def of_image(cls, seen: Glance) -> Self:
        page = PageContents(Size(seen.width, seen.height), stored_as=seen.stored_as)
        return cls(Contents(seen.format, [page]), {})


def fault_of(file: UploadedFile) -> str:
    """Why it is no PDF or image, which need be no fault in a package's own file."""
    return (file.image or {}).get("fault", "")


def glance_of(file: UploadedFile) -> Glance | None:
    if not file.image or fault_of(file):
        return None
    # Release 0.1.0 noted only images of one page.
    return Glance(**{"pages": 1} | file.image)


def add_document(file: UploadedFile, read: ReadDocument, uuid: UUID | None = None) -> Document:
    """Of equal files, the first to arrive is the one added, whichever is read first.

    One with a `uuid` is known to be a document of its own, though a volume may have it as a page.
    """
    # Asked for the outcome too, SQLite would take that index and scan every waiting file.
    for twin in file.upload.files.filter(sha256=file.sha256, pk__lt=file.pk):
        is_loose = not (
            file.upload.may_have_packages or (twin.image and twin.image.get("pages") == 1)
        )
        if twin.outcome == Outcome.PENDING and is_loose:
            _add_file(twin, read)
    return _add_file(file, read, uuid)


def _add_file(file: UploadedFile, read: ReadDocument, uuid: UUID | None = None) -> Document:
    pages, documents = read.contents.pages, file.upload.collection.documents
    if file.upload.volumes != Volumes.NEVER and len(pages) == 1 and not uuid:
        same = Page.objects.filter(original=file.sha256, file_name=file.name)
        if volume := documents.filter(
            pk__in=same.values("document"), format=Document.VOLUME
        ).first():
            settle_duplicate(file, volume)
            return volume
    document, is_new = documents.get_or_create(
        sha256=file.sha256,
        defaults={
            "uuid": uuid or uuid4(),
            "name": file.name[:NAME_LENGTH],
            "path": file.path,
            "format": read.contents.format,
            "size_bytes": file.size_bytes,
            "page_count": len(pages),
            "has_text": any(page.layer and page.layer.text.strip() for page in pages),
        },
    )
    if not is_new:
        settle_duplicate(file, document)
        return document
    # Only an image is known by its file's name, which its text files share.
    name = file.name if read.contents.format != "PDF" and len(pages) == 1 else ""
    rows = [
        Page(
            document=document,
            number=index + 1,
            original_id=file.sha256,
            index=index,
            file_name=name,
            label=page.label[:LABEL_LENGTH],
            width=page.size.width,
            height=page.size.height,
            stored_as=page.stored_as,
            text=page.layer.text if page.layer else "",
        )
        for index, page in enumerate(pages)
    ]
    Page.objects.bulk_create(rows, batch_size=500)
    if sections := read.contents.sections:
        Description.objects.create(document=document, contents=sections)
    index_document(document.pk, read.words)
    layers.begin_pages(document, rows, [page.layer for page in pages])
    file.settle(Outcome.ADDED, document=document)
    return document


def settle_duplicate(file: UploadedFile, document: Document) -> None:
    part = "Already a page of" if document.is_volume else "The same as"
    file.settle(Outcome.DUPLICATE, f"{part} “{document}”.", document)
