"""Lists a folder or ZIP on this machine as a delivery, with the files of any ZIPs in it."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from engine import limits
from engine.errors import InputError
from engine.packages.listing import Entry, folder_of
from engine.packages.survey import producer_for
from engine.reading.archives import is_archive, unpack
from engine.reading.folders import walk_files
from engine.reading.names import DOCUMENT_SUFFIXES, clean_path, is_system_file, suffix

LEADS_OUTSIDE = "This is a link that leads out of its package. Send the file itself."


def name_of_delivery(path: Path) -> str:
    # A hidden folder that is named on purpose is not a system file.
    return clean_path(path.resolve().name.lstrip("."))


def entries_of(path: Path, scratch: Path) -> list[Entry]:
    """Their paths begin with its name. Pictures are told by their endings, and not opened."""
    name = name_of_delivery(path)
    if not path.is_dir():
        if not is_archive(path):
            raise InputError("This is not a folder or a ZIP.")
        return list(_entries(name, path, scratch, 0))
    entries: list[Entry] = []
    for relative, file, refusal in files_in(path):
        inner = clean_path(f"{name}/{relative}")
        entries += [Entry(inner, fault=refusal)] if refusal else _entries(inner, file, scratch, 0)
    if not entries:
        raise InputError("This folder holds no files.")
    return entries


def files_in(folder: Path) -> list[tuple[str, Path, str]]:
    """Each with its relative path, and why it must not be opened, if so.

    Links are followed, since people gather their files with them, but not out of a package.
    """
    root = folder.resolve()
    # Lists give names in UTF-8, whatever the locale of this process.
    files = {
        os.fsencode(file.relative_to(root)).decode(errors="surrogateescape"): file
        for file in walk_files(root)
    }
    outside = {path for path, file in files.items() if not file.resolve().is_relative_to(root)}
    packages = {
        folder_of(path)
        for path, file in (files.items() if outside else ())
        if path not in outside and file.is_file() and producer_for(Entry(path, file))
    }
    starts = tuple(f"{one}/" if one else "" for one in packages)
    return [
        (path, file, LEADS_OUTSIDE if path in outside and path.startswith(starts) else "")
        for path, file in files.items()
    ]


def _entries(path: str, file: Path, scratch: Path, zip_depth: int) -> Iterator[Entry]:
    ending = suffix(path)
    if is_system_file(path):
        yield Entry(path, file)
    elif not (file.is_file() and os.access(file, os.R_OK)):
        yield Entry(path, fault="This cannot be read. Copy it again.")
    elif ending != ".zip" and zip_depth + path.count("/"):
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
