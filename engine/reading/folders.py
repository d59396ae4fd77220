import os
from collections.abc import Iterator
from pathlib import Path

from engine.reading.names import natural_key


def walk_files(folder: Path, _above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Every file below a folder, in natural order, following links unless they loop.

    A broken link or a folder that cannot be listed is given too, so that reading it fails
    in plain sight.
    """
    if folder.resolve() in _above:
        return
    try:
        with os.scandir(folder) as scan:
            entries = sorted(scan, key=lambda entry: natural_key(entry.name))
    except OSError:
        yield folder
        return
    for entry in entries:
        path = Path(entry.path)
        if path.is_dir():
            yield from walk_files(path, _above | {folder.resolve()})
        elif path.is_file() or not path.exists():
            yield path
