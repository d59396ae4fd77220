"""Reads uploaded page labels: a table, a PAGE-XML file, or a ZIP of those."""

from dataclasses import dataclass
from pathlib import Path

from engine.errors import InputError
from engine.pages.labels import Label, read_label_rows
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
    # PAGE-XML's boxes are on the image as it is stored; a table's, on the upright page.
    is_on_stored_image: bool = False


def read_label_upload(file: Path, name: str, scratch: Path) -> tuple[list[GivenLabel], list[str]]:
    """The labels, and why any file of a ZIP gave none."""
    if not is_archive(file):
        return _read(Member(name, 0, file)), []
    labels, problems = [], []
    for member in unpack(file, scratch):
        if not (is_system_file(member.path) or suffix(member.path) in IMAGE_SUFFIXES):
            try:
                labels += _read(member)
            except InputError as error:
                problems.append(f"{member.path}: {error}")
    return labels, problems


def _read(member: Member) -> list[GivenLabel]:
    if member.file is None:
        raise InputError(member.error)
    data = read_bytes(member.file)
    if suffix(member.path) != ".xml":
        return [
            GivenLabel(f"{member.path}, line {row.line}", row.file, row.page, row.label, row.book)
            for row in read_label_rows(data)
        ]
    image, regions = read_regions(data)
    # Without its suffix, since the collection may hold the same scan in another format.
    stem = Path(image or member.path).stem
    return [GivenLabel(member.path, stem, None, dict(regions), is_on_stored_image=True)]
