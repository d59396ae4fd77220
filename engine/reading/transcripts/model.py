"""What every format is read into, and how its readers make a page."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from engine import limits
from engine.geometry import Box


@dataclass(frozen=True)
class Region:
    text: str
    box: Box


@dataclass(frozen=True)
class TranscriptPage:
    text: str
    # Text regions in reading order; none if the file gives no regions or no page size.
    regions: tuple[Region, ...] = ()


@dataclass(frozen=True)
class Transcript:
    format: str
    # Empty for a PDF or an office document.
    encoding: str
    pages: list[TranscriptPage]

    def __post_init__(self) -> None:
        limits.check_page_count(len(self.pages))

    @property
    def text(self) -> str:
        return "\n".join(page.text for page in self.pages if page.text)


class Line(NamedTuple):
    text: str
    box: Box | None


class Block(NamedTuple):
    """A region as its file gives it. `corners` are x0, y0, x1 and y1 in the file's own unit."""

    text: str
    corners: Sequence[float] | None


def numbers(*texts: str | None) -> list[float] | None:
    """Coordinates, or None if one is missing or no number: the text is good without them."""
    try:
        values = [float(text or "") for text in texts]
    except ValueError:
        return None
    return values if all(map(math.isfinite, values)) else None


def corners_of(left_top_width_height: Sequence[float] | None) -> list[float] | None:
    if left_top_width_height is None:
        return None
    left, top, width, height = left_top_width_height
    return [left, top, left + width, top + height]


def page_of(blocks: Iterable[Block], size: Sequence[float] | None) -> TranscriptPage:
    """The page made of these blocks, in this order. `size` is its width and height."""
    filled = [block for block in blocks if block.text.strip()]
    text = "\n".join(block.text for block in filled)
    if size is None or min(size) <= 0:
        return TranscriptPage(text)
    regions = (Region(block.text, _box(block.corners, *size)) for block in filled if block.corners)
    return TranscriptPage(text, tuple(regions))


def lines_of(blocks: Iterable[Block], size: Sequence[float] | None) -> list[Line]:
    """Blocks that are one line each. Without the page's size they have no box."""
    return [
        Line(
            " ".join(text.split()),
            _box(corners, *size) if corners and size and min(size) > 0 else None,
        )
        for text, corners in blocks
        if text.strip()
    ]


def split_at_form_feeds(text: str) -> list[TranscriptPage]:
    pages = text.split("\f", limits.PAGES)
    # Many programs end every page with a form feed, the last one too.
    if len(pages) > 1 and not pages[-1].strip():
        pages.pop()
    return list(map(TranscriptPage, pages))


def _box(corners: Sequence[float], width: float, height: float) -> Box:
    left, right = sorted(min(max(x / width, 0.0), 1.0) for x in corners[0::2])
    top, bottom = sorted(min(max(y / height, 0.0), 1.0) for y in corners[1::2])
    return Box(left, top, right, bottom)
