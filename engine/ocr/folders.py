"""Finds and reads the truths, outputs and tables that lie on disk."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from engine.errors import InputError
from engine.ocr.page_names import is_table_named, reason_to_skip
from engine.ocr.scoring import Reading
from engine.ocr.text import read_text
from engine.ocr.workspaces import may_hold_package
from engine.reading.folders import walk_files
from engine.reading.names import is_system_file, suffix
from engine.reading.text import read_bytes


@dataclass(frozen=True)
class Listing:
    """The files of a folder or ZIP, or one file. Paths are relative to `root`."""

    root: Path
    files: dict[str, Path]
    is_folder: bool
    # Why each of the others cannot be opened.
    errors: dict[str, str] = field(default_factory=dict)

    @property
    def paths(self) -> list[str]:
        return [*self.files, *self.errors]

    @property
    def texts(self) -> list[str]:
        """A file that is named outright is a text, whatever it is called."""
        return [path for path in self.paths if not (self.is_folder and reason_to_skip(path))]

    def tables(self, name: str) -> list[str]:
        named = (path for path in self.files if self.is_folder and is_table_named(path, name))
        return [path for path in named if not is_system_file(path)]


def list_files(path: Path) -> Listing:
    if not path.is_dir():
        return Listing(path.parent, {path.name: path}, is_folder=False)
    files = {"/".join(file.parts[len(path.parts) :]): file for file in walk_files(path)}
    return Listing(path, files, is_folder=True)


def is_zip(path: Path) -> bool:
    return suffix(path.name) == ".zip" and not path.is_dir()


def open_files(path: Path, scratch: Path) -> Listing:
    """A ZIP is unpacked into `scratch`. A link that leads out of a package is not followed."""
    if is_zip(path):
        return _unpacked(path, scratch)
    listing = list_files(path)
    if not (listing.is_folder and may_hold_package(listing.files)):
        return listing
    from engine.packages.unpacking import files_of  # Late: loose texts do without it.

    errors = {one.path.partition("/")[2]: one.refusal for one in files_of(path) if one.refusal}
    files = {inner: file for inner, file in listing.files.items() if inner not in errors}
    return replace(listing, files=files, errors=errors)


def _unpacked(archive: Path, scratch: Path) -> Listing:
    from engine.ocr.uploads import unpack_all  # Late: folders do without it.

    listing = Listing(archive, {}, is_folder=True)
    for member in unpack_all(archive, scratch):
        if listing.files.pop(member.path, None) or member.path in listing.errors:
            listing.errors[member.path] = "The ZIP holds this path twice. Keep only one."
        elif member.file:
            listing.files[member.path] = member.file
        else:
            listing.errors[member.path] = member.error
    return listing


def read_file(root: Path, path: str, encoding: str = "") -> Reading:
    try:
        return Reading(path, read_text(read_bytes(root / path), encoding).pages)
    except InputError as error:
        return Reading(path, error=str(error))
