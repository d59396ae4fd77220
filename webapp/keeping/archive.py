"""The backup's container: a tar file, written and read in one pass. See docs/backups.md.

It opens with a manifest and ends with a seal, a checksum of every member and its name.
"""

import gzip
import hashlib
import io
import json
import tarfile
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from engine import limits
from engine.errors import InputError

FORMAT_VERSION = 1
MANIFEST = "pressmark.json.gz"
SEAL = "seal.json.gz"
CHUNK_BYTES = limits.MIB
# Low, for speed: the files, which are not packed, dwarf the rows anyway.
PACKING_LEVEL = 3

NOT_A_BACKUP = "This is not a Pressmark backup, or its start is damaged."
DAMAGED = "This backup is damaged or cut short. Use another copy, or an earlier backup."
FROM_LATER_RELEASE = "This backup was made by a later Pressmark. Upgrade Pressmark to restore it."


class _Seal:
    """What `sha256sum` prints for the members, in their order, has this checksum."""

    def __init__(self) -> None:
        self._checksum = hashlib.sha256()

    def add(self, name: str, sha256: str) -> None:
        self._checksum.update(f"{sha256}  {name}\n".encode(errors="replace"))

    def __str__(self) -> str:
        return self._checksum.hexdigest()


class _Summed:
    """A stream that keeps the checksum of what has been read from it."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.checksum = hashlib.sha256()

    def read(self, size: int = -1, /) -> bytes:
        data = self._stream.read(size)
        self.checksum.update(data)
        return data


class ArchiveWriter:
    def __init__(self, stream: IO[bytes], manifest: dict[str, Any]) -> None:
        self._tar = tarfile.TarFile(
            fileobj=stream, mode="w", format=tarfile.GNU_FORMAT, copybufsize=CHUNK_BYTES
        )
        self._seal = _Seal()
        self.add_packed(MANIFEST, json.dumps({"format": FORMAT_VERSION} | manifest).encode())

    def add(self, name: str, stream: IO[bytes], size_bytes: int) -> None:
        header = tarfile.TarInfo(name)
        header.size, header.mode, header.mtime = size_bytes, 0o600, int(time.time())
        summed = _Summed(stream)
        self._tar.addfile(header, summed)
        self._seal.add(name, summed.checksum.hexdigest())
        _forget_members(self._tar)

    def add_packed(self, name: str, data: bytes) -> None:
        packed = gzip.compress(data, PACKING_LEVEL)
        self.add(name, io.BytesIO(packed), len(packed))

    def seal(self, summary: dict[str, Any]) -> None:
        self.add_packed(SEAL, json.dumps(summary | {"sha256": str(self._seal)}).encode())
        self._tar.close()


@dataclass(frozen=True)
class Member:
    name: str
    _stream: _Summed

    def chunks(self) -> Iterator[bytes]:
        with _refusing(DAMAGED):
            while chunk := self._stream.read(CHUNK_BYTES):
                yield chunk

    def unpacked(self) -> bytes:
        """Whole, so that gzip's own check has passed before anything is made of it."""
        with _refusing(DAMAGED):
            return gzip.decompress(b"".join(self.chunks()))


class ArchiveReader:
    manifest: dict[str, Any]
    # Known once `members` has been read to its end.
    summary: dict[str, Any]

    def __init__(self, tar: tarfile.TarFile) -> None:
        self._tar = tar
        self._seal = _Seal()
        with _refusing(NOT_A_BACKUP):
            first = self._next()
        if first is None or first.name != MANIFEST:
            raise InputError(NOT_A_BACKUP)
        with _refusing(DAMAGED):
            self.manifest = json.loads(first.unpacked())
            if self.manifest["format"] > FORMAT_VERSION:
                raise InputError(FROM_LATER_RELEASE)
        self._pass(first)

    def members(self) -> Iterator[Member]:
        """Nothing read can be trusted until this ends without raising."""
        with _refusing(DAMAGED):
            while (member := self._next()) and member.name != SEAL:
                yield member
                self._pass(member)
            if member:
                self.summary = json.loads(member.unpacked())
            if not member or self.summary.pop("sha256") != str(self._seal):
                raise InputError(DAMAGED)

    def _next(self) -> Member | None:
        header = self._tar.next()
        _forget_members(self._tar)
        stream = header and header.isfile() and self._tar.extractfile(header)
        return Member(header.name, _Summed(stream)) if header and stream else None

    def _pass(self, member: Member) -> None:
        for _ in member.chunks():
            pass
        self._seal.add(member.name, member._stream.checksum.hexdigest())


@contextmanager
def open_archive(path: Path) -> Iterator[ArchiveReader]:
    with ExitStack() as stack:
        with _refusing(NOT_A_BACKUP):
            tar = stack.enter_context(tarfile.open(path))
        yield ArchiveReader(tar)


def _forget_members(tar: tarfile.TarFile) -> None:
    # tarfile would keep every member's header, and there may be millions.
    tar.members.clear()  # type: ignore[attr-defined]


@contextmanager
def _refusing(message: str) -> Iterator[None]:
    try:
        yield
    except (tarfile.TarError, EOFError, zlib.error, ValueError, KeyError, TypeError):
        raise InputError(message) from None
    except OSError as error:
        # gzip and bz2 report bad data as an OSError with no number.
        reason = f"This backup cannot be read: {error.strerror}." if error.errno else message
        raise InputError(reason) from None
