"""What the readers of PDFs, images and volumes have in common."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from engine.errors import InputError
from engine.geometry import Raster, Size
from engine.reading.sections import Section

if TYPE_CHECKING:
    from PIL import Image

Pixels = NDArray[np.uint8]

BITONAL, GREY, COLOUR = COLOUR_MODES = ("bitonal", "grey", "colour")


class PortfolioError(InputError):
    """A PDF that only wraps other files, which an upload takes in its place."""


class Scan(NamedTuple):
    """What a file states of a page's image."""

    # One of COLOUR_MODES.
    colour_mode: str
    # The lower of the two directions'.
    dpi: int | None


class PagedDocument(ABC):
    """An open document, to be used in a `with` block. Pages are indexed from 0."""

    format: str
    page_count: int

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def size(self, index: int) -> Size: ...

    @abstractmethod
    def render(self, index: int, longest_px: int, *, colour: bool = False) -> Pixels:
        """The upright page on white, grey or RGB. A smaller image is not enlarged."""

    def picture(self, index: int, longest_px: int) -> "Image.Image":
        """As a `render` in colour, but of about that size, so that a huge page is not copied."""
        from PIL import Image

        return Image.fromarray(self.render(index, longest_px, colour=True))

    def render_quickly(self, index: int, longest_px: int) -> Pixels:
        """Much the same as a grey `render`, for a walk through many pages."""
        return self.render(index, longest_px)

    def refuse_if_damaged(self, index: int) -> None:
        """Raise InputError unless an image is whole, which only decoding it shows."""
        return

    def refuse_if_placeholder(self) -> None:
        """Raise InputError if the pages only stand in for what the file holds."""
        return

    def labels(self) -> list[str]:
        """The printed number of each page, or none at all."""
        return []

    def sections(self) -> list[Section]:
        return []

    def raster(self, index: int) -> Raster | None:
        """How an image's file stores the page."""
        return None

    def scan(self, index: int) -> Scan | None:
        """None for a page that is not an image."""
        return None

    def is_ordinary(self, index: int) -> bool:
        """Whether other programs can be trusted to see this page of the file as we do."""
        return True

    def sharp_px(self, index: int) -> int:
        """The longer side at which the page shows all its detail."""
        return round(max(self.size(index)))
