"""Where the tiles of a page lie. Level 0 has all its pixels, and each next one is half as wide."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

TILE_PX = 512
# Only a cutout that is far out of proportion would need more of a level, and it gets a coarser one.
MOST_GATHERED_PIXELS = 100_000_000


class Region(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    @property
    def corners(self) -> tuple[int, int, int, int]:
        return self.x, self.y, self.x + self.width, self.y + self.height

    def clipped(self, size: tuple[int, int]) -> "Region":
        width, height = min(self.width, size[0] - self.x), min(self.height, size[1] - self.y)
        return Region(self.x, self.y, width, height)


class Tile(NamedTuple):
    level: int
    column: int
    row: int

    @property
    def name(self) -> str:
        return f"{self.level}/{self.column}-{self.row}.jpg"

    def region(self, full: tuple[int, int]) -> Region:
        """In the pixels of level 0."""
        side = TILE_PX << self.level
        return Region(self.column * side, self.row * side, side, side).clipped(full)


@dataclass(frozen=True)
class Cutout:
    """A region of level 0, which is scaled to `size`, then mirrored, then turned clockwise."""

    region: Region
    size: tuple[int, int]
    is_mirrored: bool = False
    degrees: int = 0
    is_grey: bool = False

    def as_tile(self, full: tuple[int, int]) -> Tile | None:
        """The tile that is just this cutout, if one is."""
        for level in reversed(levels(full)):
            side = TILE_PX << level
            tile = Tile(level, self.region.x // side, self.region.y // side)
            if self == Cutout(region := tile.region(full), reduced(region.size, level)):
                return tile
        return None

    def level(self, full: tuple[int, int]) -> int:
        """The coarsest that has its detail."""
        for level in reversed(levels(full)):
            width, height = reduced(self.region.size, level)
            is_enough = width >= self.size[0] and height >= self.size[1]
            if is_enough or 4 * width * height > MOST_GATHERED_PIXELS:
                break
        return level


def reduced(size: tuple[int, int], level: int) -> tuple[int, int]:
    """Rounded up, as IIIF's viewers expect."""
    return math.ceil(size[0] / 2**level), math.ceil(size[1] / 2**level)


def level_within(size: tuple[int, int], longest_px: int) -> int:
    """The finest level that is no longer than this."""
    return ((max(size) - 1) // longest_px).bit_length()


def levels(full: tuple[int, int]) -> range:
    """In the last, the page is one tile."""
    return range(level_within(full, TILE_PX) + 1)


def tiles_under(region: Region, level: int) -> Iterator[Tile]:
    """Row by row."""
    side = TILE_PX << level
    left, top, right, bottom = region.corners
    rows = range(top // side, math.ceil(bottom / side))
    for row, column in product(rows, range(left // side, math.ceil(right / side))):
        yield Tile(level, column, row)
