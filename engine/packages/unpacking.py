"""Lists a folder or ZIP on this machine as a delivery, with the files of any ZIPs in it."""

import os
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from engine import limits
from engine.errors import InputError
from engine.packages.listing import Entry
from engine.packages.survey import producer_for
from engine.reading.archives import is_archive, unpack
from engine.reading.folders import walk_files
from engine.reading.names import DOCUMENT_SUFFIXES, clean_path, is_system_file, suffix

LEADS_OUTSIDE = "This is a link that leads out of its package. Send the file itself."


class LocalFile(NamedTuple):
    # Within the delivery.
    path: str
    file: Path
    # Why it must not be opened, if so.
    refusal: str = ""


def name_of_delivery(path: Path) -> str:
    # A hidden folder that is named on purpose is not a system file.
    return clean_path(path.resolve().name.lstrip("."))


def entries_of(path: Path, scratch: Path) -> list[Entry]:
    """Pictures are told by their endings, and not opened."""
    entries: list[Entry] = []
    for inner, file, refusal in files_of(path):
        entries += [Entry(inner, fault=refusal)] if refusal else _entries(inner, file, scratch, 0)
    return entries


def files_of(delivery: Path) -> list[LocalFile]:
    """A ZIP itself, or a folder's files. Their paths begin with its name.

    Links are followed, since people gather their files with them, but not out of a package.
    """
    name, root = name_of_delivery(delivery), delivery.resolve()
    if not root.is_dir():
        if not is_archive(root):
            raise InputError("This is not a folder or a ZIP.")
        return [LocalFile(name, root)]
    # Lists give names in UTF-8, whatever the locale of this process.
    named = ((os.fsencode(file.relative_to(root)), file) for file in walk_files(root))
    files = [
        LocalFile(clean_path(f"{name}/{raw.decode(errors='replace')}"), file) for raw, file in named
    ]
    if not files:
        raise InputError("This folder holds no files.")
    return _with_links_refused(files)


def _with_links_refused(files: list[LocalFile]) -> list[LocalFile]:
    real_folder = cache(Path.resolve)
    linked = {
        one
        for one in files
        if one.file.is_symlink() or real_folder(one.file.parent) != one.file.parent
    }
    readable = (
        one for one in files if linked and one not in linked and os.access(one.file, os.R_OK)
    )
    packages = {one.file.parent for one in readable if producer_for(Entry(one.path, one.file))}

    def leads_outside(file: Path) -> bool:
        package = next((one for one in file.parents if one in packages), None)
        return package is not None and not file.resolve().is_relative_to(package)

    return [
        one._replace(refusal=LEADS_OUTSIDE) if one in linked and leads_outside(one.file) else one
        for one in files
    ]


def _entries(path: str, file: Path, scratch: Path, zip_depth: int) -> Iterator[Entry]:
    ending = suffix(path)
    if is_system_file(path):
        yield Entry(path, file)
    elif not (file.is_file() and os.access(file, os.R_OK)):
        yield Entry(path, fault="This cannot be read. Copy it again.")
    elif ending != ".zip" and "/" in path:
        yield Entry(
            path, file, page_count=int(ending in DOCUMENT_SUFFIXES), is_pdf=ending == ".pdf"
        )
    elif zip_depth >= limits.ZIP_DEPTH:
        yield Entry(
            path, file, fault="This ZIP lies too deep inside other ZIPs. Send it by itself."
        )
    else:
        try:
            members = unpack(file, Path(tempfile.mkdtemp(dir=scratch)))
        except InputError as refusal:
            yield Entry(path, file, fault=str(refusal))
            return
        yield Entry(path, file, is_archive=True)
        for member in members:
            if member.file:
                yield from _entries(f"{path}/{member.path}", member.file, scratch, zip_depth + 1)
            else:
                yield Entry(f"{path}/{member.path}", fault=member.error)
