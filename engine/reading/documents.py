"""Opens a document, whatever it is made of."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from engine import limits
from engine.errors import InputError
from engine.geometry import Raster, Size
from engine.reading.formats import IMAGE_FORMATS, format_of, read_head
from engine.reading.names import suffix
from engine.reading.paged import PagedDocument, Pixels

# Taken for a page that has no picture, until its text says otherwise.
USUAL_SIZE = Size(2480, 3508)


def open_file(path: Path) -> PagedDocument:
    """Open a PDF or an image file, or raise InputError."""
    head = read_head(path)
    format = format_of(head)
    # Each reader's library takes a noticeable time to load, so load only the one needed.
    if format == "PDF":
        from engine.reading.pdf import Pdf

        return Pdf(path)
    if format in IMAGE_FORMATS:
        from engine.reading.images import ImageFile

        return ImageFile(path, format)
    if not head:
        raise InputError("This file is empty. Copy or download it again.")
    if format == "HTML":
        raise InputError(
            "This is a web page, not a PDF or an image. If it is a download that failed, "
            "download it again."
        )
    if suffix(path.name) == ".zip":
        raise InputError("This is a ZIP. Unpack it, and give the folder.")
    raise InputError(
        "This is not a PDF or a page image. "
        "Save it as PDF, TIFF, JPEG, JPEG 2000, PNG, BMP or WebP."
    )


def open_document(paths: Sequence[Path | None]) -> PagedDocument:
    """Open one file, or several page images as a volume, to read what it says."""
    document = open_file(paths[0]) if len(paths) == 1 and paths[0] else Volume(paths)
    try:
        document.refuse_if_placeholder()
    except InputError:
        document.close()
        raise
    return document


class Volume(PagedDocument):
    """Each page is a file. One that has no picture is blank."""

    format = "Volume"

    def __init__(self, paths: Sequence[Path | None]) -> None:
        limits.check_page_count(len(paths))
        self._paths = paths
        self.page_count = len(paths)

    def close(self) -> None:
        """Nothing stays open between pages."""

    def size(self, index: int) -> Size:
        with self._page(index) as image:
            return image.size(0)

    def raster(self, index: int) -> Raster | None:
        with self._page(index) as image:
            return image.raster(0)

    def render(self, index: int, longest_px: int, *, colour: bool = False) -> Pixels:
        with self._page(index) as image:
            return image.render(0, longest_px, colour=colour)

    def _page(self, index: int) -> PagedDocument:
        return open_file(path) if (path := self._paths[index]) else Blank()


class Blank(PagedDocument):
    format, page_count = "Blank", 1

    def close(self) -> None:
        """It has no file."""

    def size(self, index: int) -> Size:
        return USUAL_SIZE

    def render(self, index: int, longest_px: int, *, colour: bool = False) -> Pixels:
        width, height = USUAL_SIZE.fitted(longest_px)
        return np.full((height, width, 3) if colour else (height, width), 255, np.uint8)
