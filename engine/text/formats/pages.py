"""What the readers of all formats share: a file's pages, and its coordinates as fractions."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from engine import limits
from engine.geometry import Box
from engine.text.layer import Block, Layer


@dataclass(frozen=True)
class TextFile:
    format: str
    # Empty for a PDF or an office document.
    encoding: str
    pages: list[Layer]
    # The OCR program that it names, if any.
    software: str = ""

    def __post_init__(self) -> None:
        limits.check_page_count(len(self.pages))

    @property
    def text(self) -> str:
        return "\n".join(page.text for page in self.pages if page.text)


@dataclass(frozen=True)
class Frame:
    """How to read a page's places."""

    # The page's width and height in the file's unit. Without it, nothing has a box.
    size: Sequence[float] | None = None
    # Whether lines and words get theirs. Scoring needs only the blocks', and is twice as quick so.
    is_detailed: bool = True

    def sized(self, stated: Sequence[float] | None) -> "Frame":
        return Frame(stated, self.is_detailed) if stated and min(stated) > 0 else self

    def box(self, corners: Sequence[float] | None) -> Box | None:
        """From x0, y0, x1 and y1."""
        if not (corners and self.size):
            return None
        (width, height), (x0, y0, x1, y1) = self.size, corners
        box = Box(x0 / width, y0 / height, x1 / width, y1 / height)
        if 0 <= x0 <= x1 <= width and 0 <= y0 <= y1 <= height:
            return box
        left, right, top, bottom = (*sorted(box[0::2]), *sorted(box[1::2]))
        return Box(*(min(max(edge, 0.0), 1.0) for edge in (left, top, right, bottom)))

    def layer(self, blocks: Iterable[Block]) -> Layer:
        return Layer(tuple(block for block in blocks if block.text.strip()), size=self.size)


def numbers(*texts: str | None) -> list[float] | None:
    """Coordinates, or None if one is missing or no number: the text is good without them."""
    try:
        values = [float(text or "") for text in texts]
    except ValueError:
        return None
    return values if all(map(math.isfinite, values)) else None


def confidence_of(text: str | None, out_of: float = 1) -> float | None:
    try:
        value = float(text or "")
    except ValueError:
        return None
    return round(value / out_of, 2) if 0 <= value <= out_of else None


def corners_of(left_top_width_height: Sequence[float] | None) -> list[float] | None:
    if left_top_width_height is None:
        return None
    left, top, width, height = left_top_width_height
    return [left, top, left + width, top + height]


def split_at_form_feeds(text: str) -> list[Layer]:
    pages = text.split("\f", limits.PAGES)
    # Many programs end every page with a form feed, the last one too.
    if len(pages) > 1 and not pages[-1].strip():
        pages.pop()
    return list(map(Layer.of_text, pages))
