from collections.abc import Iterable
from typing import NamedTuple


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

    @classmethod
    def around(cls, boxes: Iterable["Box"]) -> "Box":
        x0, y0, x1, y1 = zip(*boxes, strict=True)
        return cls(min(x0), min(y0), max(x1), max(y1))
