"""A document's originals, byte for byte and under their own names."""

import tempfile
import zipfile
from pathlib import PurePosixPath

from django.conf import settings
from django.http import FileResponse

from webapp.documents.models import Document, original_path

# Never the file's own type: a browser must save a user's file, not show it as our page.
OPAQUE = "application/octet-stream"


def original_response(sha256: str, name: str) -> FileResponse:
    """A stored file as a download. The caller has checked access."""
    stream = original_path(sha256).open("rb")
    return FileResponse(stream, as_attachment=True, filename=name, content_type=OPAQUE)


def document_response(document: Document) -> FileResponse:
    name = PurePosixPath(document.path).name
    if not document.is_volume:
        return original_response(document.sha256, name)
    folder = name.removesuffix(".zip") or "Volume"
    stream = tempfile.TemporaryFile(dir=settings.SCRATCH_FOLDER)  # noqa: SIM115 (the response closes it)
    with zipfile.ZipFile(stream, "w") as archive:
        for sha256, file_name in document.pages.values_list("original", "file_name"):
            archive.write(original_path(sha256), f"{folder}/{file_name}")
    stream.seek(0)
    return FileResponse(stream, as_attachment=True, filename=f"{folder}.zip")
