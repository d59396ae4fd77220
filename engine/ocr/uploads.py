"""Reads an uploaded truth or output: one file, or a ZIP of them."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from engine import limits
from engine.errors import InputError
from engine.ocr.conditions import Conditions, read_conditions
from engine.ocr.name_tables import NameTable, find_name_tables
from engine.ocr.packaged import survey
from engine.ocr.page_names import Place, beside, is_table_named, reason_to_skip
from engine.ocr.text import TranscriptPage, read_text
from engine.ocr.timings import read_timings
from engine.ocr.workspaces import Selection, Side
from engine.reading.archives import Member, is_archive, unpack
from engine.reading.names import IMAGE_SUFFIXES, is_system_file, page_name, suffix
from engine.reading.text import read_bytes

# An upload's texts are held in memory and stored in one transaction.
MAX_UPLOAD_CODE_POINTS = 100_000_000


@dataclass(frozen=True)
class UploadedText:
    """A file with its normalised pages, or else the reason why it was skipped or refused.

    A skipped file is no truth or output, and is never paired. Images and tables are among them.
    """

    path: str
    size_bytes: int
    pages: Sequence[TranscriptPage] = ()
    format: str = ""
    encoding: str = ""
    reason: str = ""
    is_skipped: bool = False
    place: Place | None = None


@dataclass
class Upload:
    # The outcome of every file.
    texts: list[UploadedText] = field(default_factory=list)
    # The unpacked file of each image's path. `match_to_pages` finds their pages.
    images: dict[str, Path] = field(default_factory=dict)
    conditions: Conditions = field(default_factory=dict)
    timings: dict[str, float] = field(default_factory=dict)
    # By the path of each table that could be read, what was not taken from it.
    table_notes: dict[str, list[str]] = field(default_factory=dict)
    name_tables: list[NameTable] = field(default_factory=list)
    # Why a METS or a table of names was of no use, by its path.
    refusals: dict[str, str] = field(default_factory=dict)
    # What was taken of any packages.
    selection: Selection = field(default_factory=Selection)


def likeness(path: str, size_bytes: int) -> tuple[int, bytes]:
    """Tells a file when it is read again, though its name in a ZIP may be decoded otherwise."""
    return size_bytes, path.encode("ascii", "ignore")


def read_upload(
    file: Path,
    name: str,
    scratch: Path,
    encoding: str = "",
    known_encodings: Mapping[tuple[int, bytes], str] | None = None,
    side: Side | None = None,
    group: str = "",
    with_lines: bool = False,
) -> Upload:
    """Every file of the upload, each failing alone. They are unpacked and left in `scratch`.

    `known_encodings` has those of files that have been read before, by their `likeness`.
    Of a package, only the file group for this `side` is read: `group`, or the one that suits.
    """
    upload, length = Upload(), 0
    if is_archive(file):
        members = unpack_all(file, scratch)
    else:
        members = [Member(name, file.stat().st_size, file)]
    if side:
        files = {member.path: member.file for member in members if member.file}
        upload.selection = survey(files, encoding).select(side, group)
        upload.name_tables, refusals = find_name_tables(files, encoding)
        upload.refusals = upload.selection.refusals | refusals
        if upload.selection.question:
            return upload
    for member in members:
        known = (known_encodings or {}).get(likeness(member.path, member.size_bytes))
        upload.texts.append(_read(member, upload, known or encoding, with_lines))
        length += sum(len(page.text) for page in upload.texts[-1].pages)
        if length > MAX_UPLOAD_CODE_POINTS or len(upload.texts) > limits.ZIP_MEMBERS:
            raise InputError(
                f"This upload holds more than {MAX_UPLOAD_CODE_POINTS:,} characters or "
                f"{limits.ZIP_MEMBERS:,} files. Split it into several test sets."
            )
    return upload


def unpack_all(archive: Path, scratch: Path) -> list[Member]:
    return list(_members(archive, scratch, depth=1))


def _members(archive: Path, scratch: Path, depth: int) -> Iterator[Member]:
    """A ZIP within the ZIP stands for a folder: the browser packs several ZIPs into one."""
    for member in unpack(archive, Path(tempfile.mkdtemp(dir=scratch))):
        may_unpack = depth < limits.ZIP_DEPTH and not reason_to_skip(member.path)
        if not (may_unpack and member.file and is_archive(member.file)):
            yield member
            continue
        try:
            for inner in _members(member.file, scratch, depth + 1):
                yield replace(inner, path=f"{page_name(member.path)}/{inner.path}")
        except InputError as refusal:
            yield Member(member.path, member.size_bytes, error=str(refusal))


def _read(member: Member, upload: Upload, encoding: str, with_lines: bool) -> UploadedText:
    selection = upload.selection
    if reason := upload.refusals.get(member.path) or selection.skipped.get(member.path):
        return UploadedText(member.path, member.size_bytes, reason=reason, is_skipped=True)
    skipped = reason_to_skip(member.path)
    outcome = UploadedText(member.path, member.size_bytes, is_skipped=bool(skipped))
    outcome = replace(outcome, place=selection.places.get(member.path))
    try:
        if member.file is None:
            raise InputError(member.error)
        if skipped:
            kept_as = _keep(member.path, member.file, upload, encoding)
            return replace(outcome, reason=kept_as or skipped)
        transcript = read_text(read_bytes(member.file), encoding, with_lines)
    except InputError as refusal:
        return replace(outcome, reason=str(refusal))
    return replace(
        outcome, pages=transcript.pages, format=transcript.format, encoding=transcript.encoding
    )


def _keep(path: str, file: Path, upload: Upload, encoding: str) -> str | None:
    """Add an image or a table to the upload, and say what it was taken for."""
    if is_system_file(path):
        return None
    if suffix(path) in IMAGE_SUFFIXES:
        upload.images[path] = file
        return "This is a page image, not a text."
    if any(table.path == path for table in upload.name_tables):
        return "This was read as the table of names."
    if is_table_named(path, "conditions"):
        conditions = read_conditions(read_bytes(file), encoding)
        upload.conditions |= beside(path, conditions.rows)
        upload.table_notes[path] = conditions.notes
        return "This was read as the table of conditions."
    if is_table_named(path, "timings"):
        timings = read_timings(read_bytes(file), encoding)
        upload.timings |= beside(path, timings.rows)
        upload.table_notes[path] = timings.notes
        return "This was read as the table of timings."
    return None
