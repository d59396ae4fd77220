"""Writes a BagIt bag (RFC 8493) as a stream of members, in flat memory."""

import datetime
import hashlib
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from engine.packing import Member, chunks_of

DECLARATION = b"BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n"
NOTHING = b"This bag was made from a list without documents.\n"


@dataclass(frozen=True)
class Fixity:
    sha256: str
    size_bytes: int


class Bag:
    """Paths must have no line breaks or percent signs, which tools decode in different ways."""

    def __init__(self) -> None:
        self._manifest = tempfile.TemporaryFile()  # noqa: SIM115 (`close` closes it)
        self._count = self._size_bytes = 0
        # Of the member that passed last.
        self.last = Fixity("", 0)

    def close(self) -> None:
        self._manifest.close()

    def file(self, path: str, file: Path, sha256: str) -> Member:
        """A payload file whose checksum the caller has verified."""
        self._list(path, Fixity(sha256, file.stat().st_size))
        return f"data/{path}", file

    def content(self, path: str, content: bytes) -> Member:
        self._list(path, Fixity(hashlib.sha256(content).hexdigest(), len(content)))
        return f"data/{path}", content

    def stream(self, path: str, chunks: Iterable[bytes]) -> Member:
        def passing() -> Iterator[bytes]:
            digest, size_bytes = hashlib.sha256(), 0
            for chunk in chunks:
                digest.update(chunk)
                size_bytes += len(chunk)
                yield chunk
            self._list(path, Fixity(digest.hexdigest(), size_bytes))

        return f"data/{path}", passing()

    def ending(self, software: str, made_on: datetime.date) -> Iterator[Member]:
        """The tag files. The declaration comes last, so that what breaks off is no bag."""
        if not self._count:
            # A bag must have a payload folder, and a member cannot be a folder.
            yield self.content("empty.txt", NOTHING)
        info = (
            f"Bag-Software-Agent: {software}\n"
            f"Bagging-Date: {made_on.isoformat()}\n"
            f"Payload-Oxum: {self._size_bytes}.{self._count}\n"
        ).encode()
        self._manifest.seek(0)
        digests = {
            "manifest-sha256.txt": hashlib.file_digest(self._manifest, "sha256"),
            "bag-info.txt": hashlib.sha256(info),
            "bagit.txt": hashlib.sha256(DECLARATION),
        }
        yield "manifest-sha256.txt", chunks_of(self._manifest)
        yield "bag-info.txt", info
        lines = (f"{digest.hexdigest()}  {name}\n" for name, digest in digests.items())
        yield "tagmanifest-sha256.txt", "".join(lines).encode()
        yield "bagit.txt", DECLARATION

    def _list(self, path: str, fixity: Fixity) -> None:
        self._manifest.write(f"{fixity.sha256}  data/{path}\n".encode())
        self._count += 1
        self._size_bytes += fixity.size_bytes
        self.last = fixity
