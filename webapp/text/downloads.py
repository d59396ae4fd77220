"""Documents' text as files to take away."""

from collections.abc import Iterator

from django.db.models import Count, QuerySet, Sum
from django.http import StreamingHttpResponse

from engine.packing import zip_chunks
from engine.reading.names import clean_path, page_name
from engine.text.formats.alto_writer import write_alto
from engine.text.layer import Layer
from webapp.batching import in_batches
from webapp.documents.models import Document, Page
from webapp.text.layers import layers_in_use
from webapp.ui.exports import EXPORT_BATCH, check_zip_members, download_response

FORMATS = ("txt", "alto")
PAGES_A_QUERY = 50
# With its ending and an id, a name must fit the 255 bytes that file systems allow.
NAME_CHARACTERS = 55


def document_response(document: Document, format: str) -> StreamingHttpResponse:
    name = download_name(document)
    if format == "txt":
        return download_response(f"{name}.txt", "text/plain; charset=utf-8", plain_chunks(document))
    return download_response(
        f"{name}-alto.zip", "application/zip", zip_chunks(_alto(document, name))
    )


def list_response(documents: QuerySet[Document], format: str) -> StreamingHttpResponse:
    files = Count("pk") if format == "txt" else Sum("page_count", default=0)
    check_zip_members(
        documents.aggregate(files=files)["files"],
        "Narrow the list, or ask an administrator for a bag from `pressmark export`.",
    )

    def members() -> Iterator[tuple[str, bytes]]:
        for document in documents.iterator(EXPORT_BATCH):
            # The id keeps documents of one name apart.
            name = f"{document.pk}-{download_name(document)}"
            if format == "txt":
                yield f"{name}.txt", b"".join(plain_chunks(document))
            else:
                yield from _alto(document, name)

    return download_response(f"documents-{format}.zip", "application/zip", zip_chunks(members()))


def download_name(document: Document) -> str:
    name = clean_path(document.name).replace("/", "_")
    return (name if document.is_volume else page_name(name))[:NAME_CHARACTERS]


def plain_chunks(document: Document) -> Iterator[bytes]:
    """Each page ends with a form feed."""
    for text in document.pages.values_list("text", flat=True).iterator(PAGES_A_QUERY):
        yield (text.replace("\f", "\n").rstrip() + "\n\f").encode()


def _alto(document: Document, folder: str) -> Iterator[tuple[str, bytes]]:
    """A volume's files are named as its images are, so that they pair when they come back."""
    pages = document.pages.iterator(PAGES_A_QUERY)
    names = [page_name(name) for name in document.pages.values_list("file_name", flat=True)]
    are_named = document.is_volume and len({name.casefold() for name in names}) == len(names)
    for some in in_batches(pages, PAGES_A_QUERY):
        layers = layers_in_use(some)
        for page in some:
            name = page_name(page.file_name) if are_named else f"{page.number:05}"
            yield f"{folder}/{name}.xml", _alto_of(page, layers.get(page.pk))


def _alto_of(page: Page, layer: Layer | None) -> bytes:
    image_name = page.file_name or page.document.name
    return write_alto(layer or Layer.of_text(page.text), page.raster, page.number, image_name)
