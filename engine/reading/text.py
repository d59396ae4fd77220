"""Turns bytes into text."""

import re
from dataclasses import dataclass
from pathlib import Path

import chardet

from engine import limits
from engine.errors import InputError

UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


@dataclass(frozen=True)
class DecodedText:
    text: str
    encoding: str


def read_bytes(path: Path) -> bytes:
    """The whole of a text, XML or table file."""
    try:
        if path.stat().st_size > limits.TEXT_BYTES:
            raise InputError(
                f"This file is larger than {limits.TEXT_BYTES // limits.MIB} MB. "
                "Split it into smaller files."
            )
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"This file cannot be read: {error.strerror}.") from None


def decode(data: bytes) -> DecodedText:
    encoding = chardet.detect(
        # Tesseract ends each page with a form feed, which chardet takes for binary data.
        data.replace(b"\f", b"\n"),
        max_bytes=len(data) or 1,
        # Mail encodings made of ASCII, which OCR noise such as "~{" can resemble.
        exclude_encodings=["hz", "utf-7"],
        no_match_encoding=None,
    )["encoding"]
    if encoding is None:
        raise InputError("This is not a text file. Save it as text in UTF-8.")
    try:
        return DecodedText(storable(data.decode(encoding)), encoding)
    except UnicodeDecodeError:
        raise InputError(f"This text is not valid {encoding}. Save it as UTF-8.") from None


def storable(text: str) -> str:
    """Replace NUL and lone surrogates, which databases and UTF-8 cannot hold."""
    return UNSTORABLE.sub("\ufffd", text)
