"""Gives a page of any PDF or image file as one upright image, which every program can read."""

import io
from dataclasses import dataclass
from pathlib import Path

from engine.geometry import Size
from engine.ocr.engines.running import IMAGE_SUFFIXES
from engine.reading.documents import open_file
from engine.reading.paged import COLOUR
from engine.reading.previews import page_png
from engine.text.scans import MOST_PX


@dataclass(frozen=True)
class PageImageFile:
    data: bytes
    suffix: str
    size: Size
    # What the file states of its scan, by the names of the conditions.
    conditions: dict[str, str]


def page_image(path: Path, index: int) -> PageImageFile:
    """The file itself if it will do, or else a PNG. This opens the file: use a sandbox."""
    from PIL import Image

    with open_file(path) as document:
        size, scan = document.size(index), document.scan(index)
        conditions = {"format": document.format}
        if scan:
            conditions |= {"colour_mode": scan.colour_mode}
            conditions |= {"resolution": str(scan.dpi)} if scan.dpi else {}
        if document.format in IMAGE_SUFFIXES:
            is_stretched = (raster := document.raster(index)) and raster[:2] != size
            if document.page_count == 1 and document.is_ordinary(0) and not is_stretched:
                suffix = IMAGE_SUFFIXES[document.format]
                return PageImageFile(path.read_bytes(), suffix, size, conditions)
            data = page_png(path, index)
            return PageImageFile(data, "png", Size(*Image.open(io.BytesIO(data)).size), conditions)
        in_colour = scan is None or scan.colour_mode == COLOUR
        pixels = document.render(index, min(document.sharp_px(index), MOST_PX), colour=in_colour)
    picture = Image.fromarray(pixels)
    dpi = 72 * picture.width / size.width
    picture.save(encoded := io.BytesIO(), "PNG", dpi=(dpi, dpi), compress_level=3)
    return PageImageFile(encoded.getvalue(), "png", Size(*picture.size), conditions)
