"""Reads uploaded page labels: a table, a PAGE-XML file, or a ZIP of those."""

from dataclasses import dataclass, field
from pathlib import Path

from engine.errors import InputError
from engine.pages.labels import Label, read_label_table
from engine.pages.page_xml import read_regions
from engine.reading.archives import Member, is_archive, unpack
from engine.reading.names import IMAGE_SUFFIXES, is_system_file, suffix
from engine.reading.text import read_bytes


@dataclass(frozen=True)
class GivenLabel:
    # Where it was said, for a message: a file, and perhaps a line.
    where: str
    file: str
    page: int | None
    label: Label
    book: str = ""
    # PAGE-XML's boxes, and any in pixels, are on the image as it is stored.
    is_on_stored_image: bool = False
    # Whether it comes from a file that Pressmark wrote, edited or not.
    is_exported: bool = False


@dataclass
class LabelUpload:
    labels: list[GivenLabel] = field(default_factory=list)
    # Why each of the other files and rows gave none.
    problems: list[str] = field(default_factory=list)
    unused_columns: list[str] = field(default_factory=list)


def read_label_upload(file: Path, name: str, scratch: Path, encoding: str = "") -> LabelUpload:
    upload = LabelUpload()
    if not is_archive(file):
        _read(Member(name, 0, file), upload, encoding)
        return upload
    for member in unpack(file, scratch):
        if not (is_system_file(member.path) or suffix(member.path) in IMAGE_SUFFIXES):
            try:
                _read(member, upload, encoding)
            except InputError as error:
                upload.problems.append(f"{member.path}: {error}")
    return upload


def _read(member: Member, upload: LabelUpload, encoding: str) -> None:
    if member.file is None:
        raise InputError(member.error)
    data = read_bytes(member.file)
    if suffix(member.path) == ".xml":
        image, regions, is_ours = read_regions(data)
        # Without its suffix, since the collection may hold the same scan in another format.
        stem = Path(image or member.path).stem
        upload.labels.append(GivenLabel(member.path, stem, None, dict(regions), "", True, is_ours))
        return
    table = read_label_table(data, encoding)
    upload.labels += [
        GivenLabel(
            f"{member.path}, line {row.line}",
            row.sha256 or row.file,
            row.page,
            row.label,
            row.book,
            table.is_in_pixels,
            table.is_our_export,
        )
        for row in table.rows
    ]
    upload.problems += [
        f"{member.path}, {fault.replace('Line', 'line', 1)}" for fault in table.faults
    ]
    upload.problems += [f"{member.path}, line {n}: it has no label." for n in table.blank_lines]
    upload.unused_columns += [c for c in table.unused_columns if c not in upload.unused_columns]
