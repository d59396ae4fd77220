"""Finds and reads the truths, outputs and tables that lie on disk."""

from dataclasses import dataclass
from pathlib import Path

from engine.errors import InputError
from engine.ocr.page_names import is_table_named, reason_to_skip
from engine.ocr.scoring import Reading
from engine.ocr.text import read_text
from engine.reading.folders import walk_files
from engine.reading.names import is_system_file
from engine.reading.text import read_bytes


@dataclass(frozen=True)
class Listing:
    """A folder's files, or one file. Paths are relative to `root`."""

    root: Path
    paths: list[str]
    is_folder: bool

    @property
    def texts(self) -> list[str]:
        """A file that is named outright is a text, whatever it is called."""
        return [path for path in self.paths if not (self.is_folder and reason_to_skip(path))]

    def tables(self, name: str) -> list[str]:
        named = (path for path in self.paths if self.is_folder and is_table_named(path, name))
        return [path for path in named if not is_system_file(path)]


def list_files(path: Path) -> Listing:
    if not path.is_dir():
        return Listing(path.parent, [path.name], is_folder=False)
    paths = ["/".join(file.parts[len(path.parts) :]) for file in walk_files(path)]
    return Listing(path, paths, is_folder=True)


def read_file(root: Path, path: str, encoding: str = "") -> Reading:
    try:
        return Reading(path, read_text(read_bytes(root / path), encoding).pages)
    except InputError as error:
        return Reading(path, error=str(error))
