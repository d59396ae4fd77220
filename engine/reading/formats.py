"""Tells file formats apart by content, since names lie."""

import re
from pathlib import Path

from engine.errors import InputError

SIGNATURES = {
    "ZIP": rb"PK(\x03\x04|\x05\x06)",
    "TIFF": rb"II[*+]\x00|MM\x00[*+]",
    "JPEG": rb"\xff\xd8\xff",
    "JPEG 2000": rb"\x00\x00\x00\x0cjP  |\xff\x4f\xff\x51",
    "PNG": rb"\x89PNG",
    "BMP": rb"BM.{12}[\x0c-\x7c]\x00\x00\x00",
    "WebP": rb"RIFF....WEBP",
    # Downloads and mail gateways put bytes before the header, and viewers accept that.
    "PDF": rb".*?%PDF-\d",
    "HTML": rb"(?i).*?<(!doctype html|html)",
}
IMAGE_FORMATS = frozenset({"TIFF", "JPEG", "JPEG 2000", "PNG", "BMP", "WebP"})
OLD_OFFICE_SIGNATURE = b"\xd0\xcf\x11\xe0"
HEAD_BYTES = 4096


def read_head(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(HEAD_BYTES)
    except OSError as error:
        raise InputError(f"This file cannot be read: {error.strerror}.") from None


def format_of(head: bytes) -> str | None:
    """The key of SIGNATURES that a file's first bytes match."""
    matches = (name for name, start in SIGNATURES.items() if re.match(start, head, re.DOTALL))
    return next(matches, None)
