"""A ZIP that is sent as it is written, in flat memory however many members it has."""

import pickle
import tempfile
import time
import zipfile
from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO, Any

from engine.export import CHUNK_BYTES


class _Outbox:
    """What has been written and not yet sent. As it cannot seek, zipfile never goes back."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.write, self.flush = file.write, file.flush

    def take(self, least_bytes: int = 0) -> Iterator[bytes]:
        if self._file.tell() >= least_bytes:
            self._file.seek(0)
            yield from iter(partial(self._file.read, CHUNK_BYTES), b"")
            self._file.seek(0)
            self._file.truncate()


class _Directory:
    """Stands in for zipfile's list of members, which it needs again only to end the archive."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._count = file, 0

    def __len__(self) -> int:
        return self._count

    def append(self, member: zipfile.ZipInfo) -> None:
        pickle.dump(member, self._file)
        self._count += 1

    def __iter__(self) -> Iterator[zipfile.ZipInfo]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._count))


def zip_chunks(members: Iterable[tuple[str, bytes | Iterable[bytes]]]) -> Iterator[bytes]:
    """A member's content may come in chunks too."""
    with tempfile.TemporaryFile() as unsent, tempfile.TemporaryFile() as listed:
        outbox: Any = _Outbox(unsent)
        directory: Any = _Directory(listed)
        with zipfile.ZipFile(outbox, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.filelist = directory
            for name, content in members:
                if isinstance(content, bytes):
                    is_packed = name.endswith(".png")
                    archive.writestr(name, content, zipfile.ZIP_STORED if is_packed else None)
                else:
                    entry = zipfile.ZipInfo(name, time.localtime()[:6])
                    entry.compress_type = archive.compression
                    with archive.open(entry, "w") as member:
                        member.writelines(content)
                archive.NameToInfo.clear()
                yield from outbox.take(CHUNK_BYTES)
        yield from outbox.take()
