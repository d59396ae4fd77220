"""Where the tiles of a page lie. Level 0 has all its pixels, and each next one is half as wide."""

import math
from typing import NamedTuple

TILE_PX = 512


class Region(NamedTuple):
    """In the pixels of level 0."""

    x: int
    y: int
    width: int
    height: int


class Tile(NamedTuple):
    level: int
    column: int
    row: int


def reduced(size: tuple[int, int], level: int) -> tuple[int, int]:
    """Rounded up, as IIIF's viewers expect."""
    return math.ceil(size[0] / 2**level), math.ceil(size[1] / 2**level)


def level_within(size: tuple[int, int], longest_px: int) -> int:
    """The finest level that is no longer than this."""
    return ((max(size) - 1) // longest_px).bit_length()
