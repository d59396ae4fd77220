"""The first look at an uploaded file: a ZIP to unpack, or a document to read."""

from pathlib import Path

from engine import limits
from engine.errors import InputError
from engine.reading.archives import Member, is_archive, unpack
from engine.reading.documents import Contents, read_contents


def examine(path: Path, zip_depth: int, scratch: Path) -> Contents | list[Member]:
    if not is_archive(path):
        return read_contents(path)
    if zip_depth >= limits.ZIP_DEPTH:
        raise InputError("This ZIP lies too deep inside other ZIPs. Upload it by itself.")
    return unpack(path, scratch)
