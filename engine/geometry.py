from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

# A PDF has no pixels, so its pages are taken as drawn at this resolution.
PDF_DPI = 300


class Box(NamedTuple):
    """A rectangle, in fractions of the upright page from its top left corner."""

    x0: float
    y0: float
    x1: float
    y1: float

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def height(self) -> float:
        return self.y1 - self.y0

    def holds(self, other: "Box") -> bool:
        """Whether the other's middle lies in it."""
        x, y = (other.x0 + other.x1) / 2, (other.y0 + other.y1) / 2
        return self.x0 <= x <= self.x1 and self.y0 <= y <= self.y1

    def overlaps(self, other: "Box") -> bool:
        return (
            self.x0 < other.x1 and other.x0 < self.x1 and self.y0 < other.y1 and other.y0 < self.y1
        )

    @classmethod
    def around(cls, boxes: Iterable["Box"]) -> "Box":
        x0, y0, x1, y1 = zip(*boxes, strict=True)
        return cls(min(x0), min(y0), max(x1), max(y1))

    @classmethod
    def from_rows(cls, rows: Iterable[Iterable[float]]) -> Iterator["Box"]:
        """In a third of the time of making each, which tells on a page's words."""
        return map(partial(tuple.__new__, cls), rows)


# For each EXIF orientation: whether the axes are swapped, and then whether x and y run backwards.
STORED_AXES = {
    1: (False, False, False),
    2: (False, True, False),
    3: (False, True, True),
    4: (False, False, True),
    5: (True, False, False),
    6: (True, False, True),
    7: (True, True, True),
    8: (True, True, False),
}


class Raster(NamedTuple):
    """An image's pixels as its file stores them, which may be turned, mirrored or not square."""

    width_px: int
    height_px: int
    orientation: int = 1

    def stored(self, upright: Box) -> Box:
        """The same place, in fractions of the stored image."""
        swapped, *backwards = STORED_AXES[self.orientation]
        return _flipped(_transposed(upright) if swapped else upright, *backwards)

    def upright(self, stored: Box) -> Box:
        swapped, *backwards = STORED_AXES[self.orientation]
        box = _flipped(stored, *backwards)
        return _transposed(box) if swapped else box

    def pixels(self, upright: Box) -> list[int]:
        sides = (self.width_px, self.height_px) * 2
        return [round(edge * side) for edge, side in zip(self.stored(upright), sides, strict=True)]


def _transposed(box: Box) -> Box:
    return Box(box.y0, box.x0, box.y1, box.x1)


def _flipped(box: Box, in_x: bool, in_y: bool) -> Box:
    x0, x1 = (1 - box.x1, 1 - box.x0) if in_x else (box.x0, box.x1)
    y0, y1 = (1 - box.y1, 1 - box.y0) if in_y else (box.y0, box.y1)
    return Box(x0, y0, x1, y1)


class Size(NamedTuple):
    """Of the upright page: in points for a PDF, in square pixels for an image."""

    width: float
    height: float

    def fitted(self, longest_px: float) -> tuple[int, int]:
        scale = longest_px / max(self)
        return max(1, round(self.width * scale)), max(1, round(self.height * scale))
