"""The first look at an uploaded file: a ZIP or PDF portfolio to unpack, or a document to read."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from engine import limits
from engine.errors import InputError
from engine.geometry import Raster, Size
from engine.packages.listing import Entry
from engine.reading.archives import Member, is_archive, unpack
from engine.reading.documents import open_document
from engine.reading.formats import format_of, read_head
from engine.reading.paged import PortfolioError
from engine.reading.sections import Section
from engine.text.documents import own_layers, raster_of
from engine.text.packing import Packed


@dataclass(frozen=True)
class PageContents:
    size: Size
    # A PDF's own.
    layer: Packed | None = None
    # Only for an image that is stored turned or with oblong pixels.
    stored_as: Raster | None = None
    label: str = ""


@dataclass(frozen=True)
class Contents:
    format: str
    pages: list[PageContents]
    sections: list[Section] = field(default_factory=list)


def read_contents(path: Path) -> Contents:
    """Every page's size and text. Images are decoded, as only that shows them to be whole."""
    with open_document([path]) as document:
        pages, labels = [], document.labels() or [""] * document.page_count
        for index, label in enumerate(labels):
            size, raster = document.size(index), document.raster(index)
            stored_as = None if raster == (*size, 1) else raster
            layer = next(map(Packed.of, own_layers(document, index)), None)
            pages.append(PageContents(size, layer, stored_as, label))
            document.refuse_if_damaged(index)
        return Contents(document.format, pages, document.sections())


class Glance(NamedTuple):
    """What a package needs to know of a PDF or an image. The size is its first page's."""

    format: str
    pages: int
    width: float
    height: float
    stored_as: Raster | None

    @property
    def is_image(self) -> bool:
        return self.pages == 1 and self.format != "PDF"

    def entry(self, path: str, file: Path | None, sha256: str = "") -> Entry:
        return Entry(path, file, sha256, self.pages, self.format == "PDF", self.width * self.height)


def glance(path: Path) -> Glance:
    with open_document([path]) as document:
        size, raster = document.size(0), raster_of(document, 0)
        document.refuse_if_damaged(0)
        stored_as = None if raster == (*size, 1) else raster
        return Glance(document.format, document.page_count, *size, stored_as)


def examine(
    path: Path, zip_depth: int, scratch: Path, may_read: bool = True
) -> Contents | Glance | list[Member]:
    """A file of several pages is read through only if `may_read`: it may be a package's copy."""
    if is_archive(path):
        _check_depth("ZIP", zip_depth)
        return unpack(path, scratch)
    try:
        if may_read and format_of(read_head(path)) == "PDF":
            return read_contents(path)
        seen = glance(path)
        return read_contents(path) if may_read and seen.pages > 1 else seen
    except PortfolioError:
        from engine.reading.pdf import Pdf

        _check_depth("PDF portfolio", zip_depth)
        with Pdf(path) as portfolio:
            return portfolio.unpack(scratch)


def _check_depth(what: str, zip_depth: int) -> None:
    if zip_depth >= limits.ZIP_DEPTH:
        raise InputError(f"This {what} lies too deep inside other ZIPs. Upload it by itself.")
