import os
from collections.abc import Iterator
from pathlib import Path

from engine.reading.names import natural_key


def walk_files(folder: Path) -> Iterator[Path]:
    """Every file below a folder, in natural order, following no link to another folder.

    A broken link or a folder that cannot be listed is given too, so that reading it fails
    in plain sight.
    """
    try:
        with os.scandir(folder) as scan:
            entries = sorted(scan, key=lambda entry: natural_key(entry.name))
    except OSError:
        yield folder
        return
    for entry in entries:
        path = Path(entry.path)
        if entry.is_dir(follow_symlinks=False):
            yield from walk_files(path)
        elif entry.is_file() or not path.exists():
            yield path
