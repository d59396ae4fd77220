import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

PARTIAL_PREFIX = ".partial-"


@contextmanager
def write_atomically(target: Path, by_way_of: Path | None = None) -> Iterator[IO[bytes]]:
    """Write and then rename, so that `target` is either whole or as it was.

    The writing is done beside it, or `by_way_of` another folder on the same file system.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(
        dir=by_way_of or target.parent, prefix=PARTIAL_PREFIX
    ) as folder:
        partial = Path(folder, "file")
        with partial.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(target)
