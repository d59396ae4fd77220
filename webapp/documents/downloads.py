"""A document's originals, byte for byte and under the document's present name."""

from collections import Counter
from collections.abc import Iterable

from django.http import FileResponse, StreamingHttpResponse

from engine.packing import zip_chunks
from engine.reading.names import DOCUMENT_SUFFIXES, clean_path, suffix
from webapp.documents.models import Document, original_path
from webapp.runs.soundness import sound
from webapp.ui.exports import download_response

# Never the file's own type: a browser must save a user's file, not show it as our page.
OPAQUE = "application/octet-stream"


def original_response(sha256: str, name: str) -> FileResponse:
    """A stored file as a download. The caller has checked access."""
    stream = sound(original_path(sha256)).open("rb")
    return FileResponse(stream, as_attachment=True, filename=name, content_type=OPAQUE)


def document_response(document: Document) -> StreamingHttpResponse:
    if not document.is_volume:
        return original_response(document.sha256, _download_name(document))
    pages = document.pages.exclude(original=None).values_list("file_name", "original")
    return zip_response(document, pages)


def zip_response(document: Document, files: Iterable[tuple[str, str]]) -> StreamingHttpResponse:
    """Each stored file at its path, in a folder of the document's name."""
    folder = _download_name(document).removesuffix(".zip")
    seen: Counter[str] = Counter()
    # All are checked first: once a download has begun, it can only break off.
    members = []
    for path, sha256 in files:
        # A METS may take a volume's pages from several folders.
        seen[path] += 1
        inner = f"{folder}/{path}" if seen[path] == 1 else f"{folder}/{seen[path]}/{path}"
        members.append((inner, sound(original_path(sha256))))
    return download_response(f"{folder}.zip", "application/zip", zip_chunks(members))


def _download_name(document: Document) -> str:
    # A shelfmark makes a good name, but its slash would make a folder.
    name = clean_path(document.name).replace("/", "_")
    ending = suffix(document.path)
    if document.is_volume or ending not in DOCUMENT_SUFFIXES or suffix(name) == ending:
        return name
    return name + ending
