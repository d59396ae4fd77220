"""Reads an upload of scans of the printable PDF: a ZIP, an image, a multi-page TIFF or a PDF."""

import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from engine.errors import InputError
from engine.geometry import Size
from engine.ocr.synthesis.scans import sheet_numbers
from engine.reading.archives import Member, is_archive, unpack
from engine.reading.documents import open_file
from engine.reading.names import IMAGE_SUFFIXES, is_system_file, natural_key, suffix
from engine.reading.previews import page_png

POINTS_PER_INCH = 72
# A4 at 900 dpi. Some scanners declare a page of several metres.
MAX_PDF_PX = 10_524


class Scan(NamedTuple):
    file: Path
    size: Size


@dataclass
class ScanFile:
    """One with no scans has the reason."""

    path: str
    size_bytes: int
    scans: list[Scan] = field(default_factory=list)
    # The sheet that each scan shows.
    sheets: list[int] = field(default_factory=list)
    reason: str = ""
    is_skipped: bool = False


def read_scans(
    file: Path, name: str, sheet_count: int, pdf_dpi: int, scratch: Path
) -> list[ScanFile]:
    """Each file fails alone. Raises InputError unless the sheet of every scan can be told."""
    members = (
        unpack(file, Path(tempfile.mkdtemp(dir=scratch)))
        if is_archive(file)
        else [Member(name, file.stat().st_size, file)]
    )
    files = [_read(member, sheet_count, pdf_dpi, scratch) for member in members]
    files.sort(key=lambda each: natural_key(each.path))
    _number([each for each in files if not each.is_skipped], sheet_count)
    return files


def _read(member: Member, sheet_count: int, pdf_dpi: int, scratch: Path) -> ScanFile:
    found = ScanFile(member.path, member.size_bytes)
    if is_system_file(member.path) or suffix(member.path) not in {*IMAGE_SUFFIXES, ".pdf"}:
        found.is_skipped, found.reason = True, "This is not an image or a PDF."
    elif member.file is None:
        found.reason = member.error
    else:
        try:
            found.scans = _scans(member.file, sheet_count, pdf_dpi, scratch)
        except InputError as refusal:
            found.reason = str(refusal)
    return found


def _scans(file: Path, sheet_count: int, pdf_dpi: int, scratch: Path) -> list[Scan]:
    """An engine reads one image at a time, so other files are taken apart, without loss."""
    with open_file(file) as document:
        if document.page_count > sheet_count:
            raise InputError(
                f"This file has {document.page_count:,} pages, and the printable PDF has "
                f"{sheet_count:,}. Take out the others."
            )
        if document.page_count == 1 and document.raster(0):
            return [Scan(file, document.size(0))]
        folder, scans = Path(tempfile.mkdtemp(dir=scratch)), []
        for index in range(document.page_count):
            part, size = folder / f"{index}.png", document.size(index)
            if document.raster(index):
                part.write_bytes(page_png(file, index))
            else:
                longest = min(max(size) * pdf_dpi / POINTS_PER_INCH, MAX_PDF_PX)
                image = Image.fromarray(document.render(index, round(longest), colour=True))
                image.save(part, compress_level=3)
                size = Size(*image.size)
            scans.append(Scan(part, size))
        return scans


def _number(files: list[ScanFile], sheet_count: int) -> None:
    """An unreadable file keeps its place, so that those after it are not taken for others."""
    count = sum(len(file.scans) for file in files)
    faults = [f"{file.path}: {file.reason}" for file in files if file.reason]
    if not count:
        raise InputError(faults[0] if faults else "There is no image or PDF among these files.")
    if all(len(file.scans) <= 1 for file in files):
        numbers = sheet_numbers([file.path for file in files], sheet_count)
        for file in files:
            file.sheets = [numbers[file.path] for _ in file.scans]
    elif count == sheet_count:
        in_order = iter(range(1, count + 1))
        for file in files:
            file.sheets = [next(in_order) for _ in file.scans]
    else:
        cause = (
            f"These files have {count:,} pages and {sheet_count:,} sheets were printed, so they "
            "cannot be paired in order. Scan every sheet, or give one file a sheet, named by the "
            "number at its foot."
        )
        raise InputError(" ".join([cause, *faults[:1]]))
