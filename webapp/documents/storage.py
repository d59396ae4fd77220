import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage

from engine.files import PARTIAL_PREFIX, write_atomically

# A file that nobody has written to for this long has lost its writer.
ABANDONED_S = 3600


class AtomicStorage(FileSystemStorage):
    """A file is whole or absent, whatever happens while it is written."""

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        # Names are checksums, so a file of the same name is the same file.
        return name

    def _save(self, name: str, content: File) -> str:
        path = Path(self.path(name))
        # A storage folder that is not mounted must not be made anew on the local disk.
        Path(self.location).stat()
        # At the top, what a killed process leaves is found without walking every folder.
        with write_atomically(path, by_way_of=Path(self.location)) as target:
            target.writelines(content.chunks())
        _sync_folder(path.parent)
        return name


def _sync_folder(folder: Path) -> None:
    """Otherwise a power cut could undo the rename after the database has recorded the file."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        # Some network file systems cannot, and need not.
        with suppress(OSError):
            os.fsync(descriptor)
    finally:
        os.close(descriptor)


def sweep_partial_files(storage_folder: Path) -> None:
    for folder in storage_folder.glob(f"{PARTIAL_PREFIX}*"):
        with suppress(FileNotFoundError):
            written_at = max(path.stat().st_mtime for path in [folder, *folder.iterdir()])
            if time.time() - written_at > ABANDONED_S:
                shutil.rmtree(folder)
