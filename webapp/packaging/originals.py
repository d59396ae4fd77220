"""A document's originals, under names that any file system, ZIP and manifest can hold."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import regex

from engine.errors import ServerError
from engine.reading.formats import format_of, read_head
from engine.reading.names import DOCUMENT_SUFFIXES, natural_key, suffix
from webapp.documents.models import Document, Page, original_path
from webapp.runs.soundness import StoredFileError, sound

# Of the 255 that file systems allow, so that a number, an ending and some folders still fit.
NAME_BYTES = 80
# Joiners are spelling in Indian scripts, and count as letters here.
UNSAFE = regex.compile(r"[^\w.-]+")
WINDOWS_DEVICE = regex.compile(r"(?i)(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)")
ENDINGS = {"PDF": ".pdf", "TIFF": ".tif", "JPEG": ".jpg", "JPEG 2000": ".jp2"}


class OriginalFile(NamedTuple):
    name: str
    sha256: str
    # The number of its page in a volume. None if it is the whole document.
    page: int | None


def safe_name(text: str) -> str:
    name = UNSAFE.sub("_", unicodedata.normalize("NFC", text))
    name = name.encode()[:NAME_BYTES].decode(errors="ignore").strip("._-") or "unnamed"
    return f"_{name}" if WINDOWS_DEVICE.match(name) else name


def originals_of(document: Document, pages: Sequence[Page] | None = None) -> list[OriginalFile]:
    """Its one file, or one for each page that has a picture, whose names sort in page order.

    A caller that has read the pages gives them, so that both see the same.
    """
    if not document.is_volume:
        name = _file_name(document, document.name, document.sha256)
        return [OriginalFile(name, document.sha256, None)]
    files = [
        OriginalFile(_file_name(document, page.file_name, sha256), sha256, page.number)
        for page in (document.pages.defer("text") if pages is None else pages)
        if (sha256 := page.original_id)
    ]
    names = [file.name.casefold() for file in files]
    if names == sorted(set(names), key=natural_key):
        return files
    return [file._replace(name=f"{file.page:05}-{file.name}") for file in files]


def sound_path(document: Document, sha256: str) -> Path:
    """Reads the whole file. Raises ServerError, naming the document, if it is lost or damaged."""
    try:
        return sound(original_path(sha256))
    except StoredFileError as error:
        raise ServerError(f"“{document}” cannot be packaged. {error}") from error


def _file_name(document: Document, name: str, sha256: str) -> str:
    """With a picture's or PDF's ending, so that nothing takes it for a list or a record."""
    if (ending := suffix(name)) in DOCUMENT_SUFFIXES:
        return safe_name(name[: -len(ending)]) + ending
    format = format_of(read_head(sound_path(document, sha256))) or "PDF"
    return safe_name(name) + ENDINGS.get(format, f".{format.lower()}")
