"""A stream of named files, sent as a ZIP or written as a folder, one file at a time."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from zipstream import ZIP_DEFLATED, ZIP_STORED, ZipStream

from engine.errors import InputError
from engine.export import CHUNK_BYTES
from engine.files import PARTIAL_PREFIX
from engine.reading.names import DOCUMENT_SUFFIXES, suffix

Content = bytes | Path | Iterable[bytes]
# Its path in the package, and its content, which is read to its end before the next is asked for.
Member = tuple[str, Content]

# Deflating these would set the pace of a download, and nearly all are compressed already.
STORED_SUFFIXES = (DOCUMENT_SUFFIXES - {".bmp"}) | {".gz", ".xlsx", ".zip"}


def zip_chunks(members: Iterable[Member]) -> Iterator[bytes]:
    """After an error no directory is sent, so what has gone out does not open as a ZIP.

    Until the end, the directory takes memory: see `limits.DOWNLOAD_MEMBERS`.
    """
    archive = ZipStream()
    for name, content in members:
        # Not `add_path`: a stored file's date would show that another collection had it earlier.
        archive.add(
            _chunks(content),
            name,
            size=_size_bytes(content),
            compress_type=ZIP_STORED if suffix(name) in STORED_SUFFIXES else ZIP_DEFLATED,
        )
        yield from filter(None, archive.all_files())
    yield from archive.footer()


def write_folder(target: Path, members: Iterable[Member]) -> None:
    """It is written beside `target`, which must be new, and renamed once it is whole."""
    if os.path.lexists(target):
        raise InputError(f"{target} exists already. Name a new folder.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=PARTIAL_PREFIX) as scratch:
        partial = Path(scratch, "folder")
        partial.mkdir()
        for name, content in members:
            (path := partial / name).parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                file.writelines(_chunks(content))
        # Once, since there may be millions of files.
        os.sync()
        # This fails if someone has put anything there meanwhile.
        partial.rename(target)


def chunks_of(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    return iter(lambda: file.read(CHUNK_BYTES), b"")


def _chunks(content: Content) -> Iterator[bytes]:
    if isinstance(content, bytes):
        yield content
    elif isinstance(content, Path):
        with content.open("rb") as file:
            yield from chunks_of(file)
    else:
        yield from content


def _size_bytes(content: Content) -> int | None:
    """A member that is large, or of unknown size, is written as ZIP64."""
    if isinstance(content, Path):
        return content.stat().st_size
    return len(content) if isinstance(content, bytes) else None
