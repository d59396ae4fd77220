from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage

from engine.files import write_atomically


class AtomicStorage(FileSystemStorage):
    """A file is whole or absent, whatever happens while it is written."""

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        # Names are checksums, so a file of the same name is the same file.
        return name

    def _save(self, name: str, content: File) -> str:
        with write_atomically(Path(self.path(name))) as target:
            target.writelines(content.chunks())
        return name
