"""The first look at an uploaded file: a ZIP or PDF portfolio to unpack, or a document to read."""

from dataclasses import dataclass
from pathlib import Path

from engine import limits
from engine.errors import InputError
from engine.geometry import Raster
from engine.reading.archives import Member, is_archive, unpack
from engine.reading.documents import open_document
from engine.reading.formats import IMAGE_FORMATS
from engine.reading.paged import PortfolioError, Size
from engine.text.documents import own_layers
from engine.text.packing import Packed

PROOF_PX = 64


@dataclass(frozen=True)
class PageContents:
    size: Size
    # A PDF's own.
    layer: Packed | None = None
    # Only for an image that is stored turned or with oblong pixels.
    stored_as: Raster | None = None


@dataclass(frozen=True)
class Contents:
    format: str
    pages: list[PageContents]


def read_contents(path: Path) -> Contents:
    """Every page's size and text. Images are decoded, as only that shows them to be whole."""
    with open_document([path]) as document:
        pages = []
        for index in range(document.page_count):
            size, raster = document.size(index), document.raster(index)
            stored_as = None if raster == (*size, 1) else raster
            layer = next(map(Packed.of, own_layers(document, index)), None)
            pages.append(PageContents(size, layer, stored_as))
            if document.format in IMAGE_FORMATS:
                document.render(index, PROOF_PX)
        return Contents(document.format, pages)


def examine(path: Path, zip_depth: int, scratch: Path) -> Contents | list[Member]:
    if is_archive(path):
        _check_depth("ZIP", zip_depth)
        return unpack(path, scratch)
    try:
        return read_contents(path)
    except PortfolioError:
        from engine.reading.pdf import Pdf

        _check_depth("PDF portfolio", zip_depth)
        with Pdf(path) as portfolio:
            return portfolio.unpack(scratch)


def _check_depth(what: str, zip_depth: int) -> None:
    if zip_depth >= limits.ZIP_DEPTH:
        raise InputError(f"This {what} lies too deep inside other ZIPs. Upload it by itself.")
