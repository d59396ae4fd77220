"""Any part of a page at any size, from pyramids of tiles in the cache of pictures."""

import math

from engine.reading.tiling import TILE_PX, level_within, reduced
from webapp.documents.models import Page

# Few scans are finer. The size of a page that was made from one often means nothing, though.
PDF_DPI = 600
PDF_LEAST_PX = 4000
PDF_MOST_PIXELS = 200_000_000
OVERVIEW_PX = 2048


def full_size(page: Page) -> tuple[int, int]:
    """The upright page in pixels. Select `page.document` beforehand."""
    longest_px = max(page.size)
    if page.document.format == "PDF":
        most_px = math.sqrt(PDF_MOST_PIXELS * max(page.size) / min(page.size))
        longest_px = min(max(longest_px * PDF_DPI / 72, PDF_LEAST_PX), most_px)
    return page.size.fitted(longest_px)


def thumbnail_size(page: Page) -> tuple[int, int]:
    """That at which the whole page is one tile."""
    full = full_size(page)
    return reduced(full, level_within(full, TILE_PX))


def overview_size(page: Page) -> tuple[int, int]:
    """The largest that is drawn without all the page's detail being decoded."""
    full = full_size(page)
    return reduced(full, level_within(full, OVERVIEW_PX))
