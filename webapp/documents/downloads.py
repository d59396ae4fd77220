"""A document's originals, byte for byte and under the document's present name."""

import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterable

from django.conf import settings
from django.http import FileResponse

from engine.reading.names import DOCUMENT_SUFFIXES, clean_path, suffix
from webapp.documents.models import Document, original_path
from webapp.runs.soundness import sound

# Never the file's own type: a browser must save a user's file, not show it as our page.
OPAQUE = "application/octet-stream"


def original_response(sha256: str, name: str) -> FileResponse:
    """A stored file as a download. The caller has checked access."""
    stream = sound(original_path(sha256)).open("rb")
    return FileResponse(stream, as_attachment=True, filename=name, content_type=OPAQUE)


def document_response(document: Document) -> FileResponse:
    if not document.is_volume:
        return original_response(document.sha256, _download_name(document))
    pages = document.pages.exclude(original=None).values_list("file_name", "original")
    return zip_response(document, pages)


def zip_response(document: Document, files: Iterable[tuple[str, str]]) -> FileResponse:
    """Each stored file at its path, in a folder of the document's name."""
    folder = _download_name(document).removesuffix(".zip")
    stream = tempfile.TemporaryFile(dir=settings.SCRATCH_FOLDER)  # noqa: SIM115 (the response closes it)
    with zipfile.ZipFile(stream, "w") as archive:
        seen: Counter[str] = Counter()
        for path, sha256 in files:
            # A METS may take a volume's pages from several folders.
            seen[path] += 1
            inner = f"{folder}/{path}" if seen[path] == 1 else f"{folder}/{seen[path]}/{path}"
            archive.write(sound(original_path(sha256)), inner)
    stream.seek(0)
    return FileResponse(stream, as_attachment=True, filename=f"{folder}.zip")


def _download_name(document: Document) -> str:
    # A shelfmark makes a good name, but its slash would make a folder.
    name = clean_path(document.name).replace("/", "_")
    ending = suffix(document.path)
    if document.is_volume or ending not in DOCUMENT_SUFFIXES or suffix(name) == ending:
        return name
    return name + ending
