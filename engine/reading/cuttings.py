"""Cuts parts out of a page, at its scan's own resolution. This runs in sandboxes."""

import io
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from engine.geometry import Box
from engine.reading.documents import open_file
from engine.reading.paged import PagedDocument, Pixels

POINTS_AN_INCH = 72
# A map or a poster is drawn more coarsely, to fit a sandbox's memory.
MOST_DRAWN_PIXELS = 100_000_000


def cut_pngs(
    path: Path, index: int, boxes: Sequence[Box], turn: int, drawn_dpi: int
) -> list[bytes]:
    """Each is turned clockwise by `turn` degrees. `drawn_dpi` is for a page that is no scan."""
    with open_file(path) as document:
        longest_px, dpi = _resolution(document, index, drawn_dpi)
        page = document.render(index, longest_px, colour=True)
    return [_png(np.rot90(_part(page, box), -turn // 90), dpi) for box in boxes]


def _resolution(document: PagedDocument, index: int, drawn_dpi: int) -> tuple[int, int | None]:
    """The page's longer side in pixels, and how many of them make an inch."""
    size, scan = document.size(index), document.scan(index)
    dpi = scan.dpi if scan else None
    if document.format != "PDF":
        return round(max(size)), dpi
    most_scale = math.sqrt(MOST_DRAWN_PIXELS / (size.width * size.height))
    scale = min((dpi or drawn_dpi) / POINTS_AN_INCH, most_scale)
    return max(round(max(size) * scale), 1), round(scale * POINTS_AN_INCH)


def _part(page: Pixels, box: Box) -> Pixels:
    """At least one pixel."""

    def span(start: float, end: float, side_px: int) -> slice:
        first = min(round(start * side_px), side_px - 1)
        return slice(first, max(round(end * side_px), first + 1))

    return page[span(box.y0, box.y1, page.shape[0]), span(box.x0, box.x1, page.shape[1])]


def _png(pixels: Pixels, dpi: int | None) -> bytes:
    # The web process imports this module only to name its function.
    from PIL import Image

    is_grey = (pixels[..., 1:] == pixels[..., :1]).all()
    image = Image.fromarray(np.ascontiguousarray(pixels[..., 0] if is_grey else pixels))
    image.save(encoded := io.BytesIO(), "PNG", dpi=dpi and (dpi, dpi), compress_level=1)
    return encoded.getvalue()
