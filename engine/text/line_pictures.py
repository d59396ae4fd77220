"""Cuts lines out of a page's picture, upright and at its own resolution."""

import io
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from engine.geometry import Box
from engine.reading.documents import open_file
from engine.reading.paged import Pixels
from engine.reading.previews import JPEG_QUALITY
from engine.text.layer import turned

# An A2 sheet at 500 dpi. A larger page is reduced to this.
MOST_PAGE_PX = 12_000
MOST_SHOWN_PX = 2400
# Around a line, in its thickness: what is left clear, since boxes clip accents, and what is shown.
CLEAR, SURROUNDINGS = 0.12, 0.9
# A box that is thicker than this share of the page holds several lines.
THICKEST_LINE = 0.03
DIMMING = 0.62
FRAME_COLOUR = (180, 73, 45)


def line_jpeg(
    path: Path, index: int, box: Box, turn: int = 0, longest_px: int = MOST_SHOWN_PX
) -> bytes:
    """For a person: the line in a frame, within a little of its surroundings, which are dimmed."""
    # The web process imports this module only to name the function.
    from PIL import Image, ImageDraw

    page = _last_page(path, path.stat().st_mtime_ns, index, turn)
    shown = _edges(page, turned(box, turn), SURROUNDINGS)
    line = _edges(page, turned(box, turn), CLEAR)
    left, top, right, bottom = (np.array(line) - shown[:2] * 2).tolist()
    picture = Image.fromarray(_cut(page, shown))
    picture = Image.blend(picture, Image.new("RGB", picture.size, "white"), DIMMING)
    picture.paste(Image.fromarray(_cut(page, line)), (left, top))
    stroke_px = max(1, round(max(page.shape) / 1500))
    frame = (left - stroke_px, top - stroke_px, right + stroke_px - 1, bottom + stroke_px - 1)
    ImageDraw.Draw(picture).rectangle(frame, outline=FRAME_COLOUR, width=stroke_px)
    picture.thumbnail((longest_px, longest_px))
    return _encoded(picture, "JPEG", quality=JPEG_QUALITY)


def line_pngs(path: Path, index: int, boxes: Sequence[Box], turn: int = 0) -> list[bytes]:
    """For training an engine: just what is in each box, without loss. Grey stays grey."""
    from PIL import Image

    page = _upright_page(path, index, turn)
    cuts = (_cut(page, _edges(page, turned(box, turn))) for box in boxes)
    return [
        _encoded(Image.fromarray(cut[..., 0] if (cut == cut[..., :1]).all() else cut), "PNG")
        for cut in cuts
    ]


def _upright_page(path: Path, index: int, turn: int) -> Pixels:
    with open_file(path) as document:
        pixels = document.render(index, min(document.sharp_px(index), MOST_PAGE_PX), colour=True)
    return np.rot90(pixels, -turn // 90)


@lru_cache(maxsize=1)
def _last_page(path: Path, _modified_ns: int, index: int, turn: int) -> Pixels:
    """A sandbox outlives its call, and the next line asked for is often on the same page."""
    return _upright_page(path, index, turn)


def _edges(page: Pixels, box: Box, margin: float = 0) -> list[int]:
    """In pixels. A box that is empty, or off the page, still gets one."""
    height, width = page.shape[:2]
    thickness = min(box.width * width, box.height * height, THICKEST_LINE * max(width, height))
    extra = margin * max(thickness, 0)
    left = min(max(round(box.x0 * width - extra), 0), width - 1)
    top = min(max(round(box.y0 * height - extra), 0), height - 1)
    right = min(max(round(box.x1 * width + extra), left + 1), width)
    bottom = min(max(round(box.y1 * height + extra), top + 1), height)
    return [left, top, right, bottom]


def _cut(page: Pixels, edges: Sequence[int]) -> Pixels:
    left, top, right, bottom = edges
    return np.ascontiguousarray(page[top:bottom, left:right])


def _encoded(picture: Any, format: str, **options: int) -> bytes:
    picture.save(encoded := io.BytesIO(), format, **options)
    return encoded.getvalue()
