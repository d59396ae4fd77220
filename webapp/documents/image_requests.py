"""Reads the parameters of a request by sections 4.1 to 4.5 of the IIIF Image API 3.0."""

import math
import re

from engine.errors import InputError
from engine.reading.tiling import Cutout, Region

MOST_SIDE_PX = 10_000
MOST_PIXELS = 25_000_000
WHOLE = r"([0-9]{1,10})"
DECIMAL = r"([0-9]{1,10}(?:\.[0-9]{0,20})?|\.[0-9]{1,20})"
FILE_NAMES = ("default.jpg", "color.jpg", "gray.jpg")


class UpscalingError(InputError):
    """A sound request for what this service does not do."""


def read_cutout(
    full: tuple[int, int], region: str, size: str, rotation: str, file_name: str
) -> Cutout:
    degrees = _numbers(f"!?{DECIMAL}", rotation)
    if not degrees or degrees[0] not in (0, 90, 180, 270, 360):
        raise InputError("Give the rotation as 0, 90, 180 or 270, after ! to mirror it.")
    if file_name not in FILE_NAMES:
        raise InputError(f"Give the quality and format as one of {', '.join(FILE_NAMES)}.")
    part = _region(region, *full)
    return Cutout(
        part,
        _size(size, *part.size),
        is_mirrored=rotation.startswith("!"),
        degrees=int(degrees[0]) % 360,
        is_grey=file_name == "gray.jpg",
    )


def is_within_limits(size: tuple[int, int]) -> bool:
    return max(size) <= MOST_SIDE_PX and math.prod(size) <= MOST_PIXELS


def _numbers(pattern: str, text: str) -> list[float]:
    found = re.fullmatch(pattern, text)
    return [float(number) for number in found.groups()] if found else []


def _region(text: str, width: int, height: int) -> Region:
    if text == "full":
        return Region(0, 0, width, height)
    if text == "square":
        side = min(width, height)
        return Region((width - side) // 2, (height - side) // 2, side, side)
    if percents := _numbers("pct:" + ",".join([DECIMAL] * 4), text):
        sides = (width, height, width, height)
        pixels = [percent * side / 100 for percent, side in zip(percents, sides, strict=True)]
    elif not (pixels := _numbers(",".join([WHOLE] * 4), text)):
        raise InputError("Give the region as full, square, x,y,w,h or pct:x,y,w,h.")
    region = Region(*map(round, pixels)).clipped((width, height))
    if min(region.size) < 1:
        raise InputError(f"This region is empty, or outside the page's {width} × {height} pixels.")
    return region


def _size(text: str, width: int, height: int) -> tuple[int, int]:
    may_enlarge, form = text.startswith("^"), text.removeprefix("^")
    most_scale = math.inf if may_enlarge else 1
    if form == "max":
        size = _largest(width, height, most_scale)
    elif box := _numbers(f"!{WHOLE},{WHOLE}", form):
        size = _largest(width, height, min(box[0] / width, box[1] / height, most_scale))
    elif exact := _numbers(f"{WHOLE},{WHOLE}", form):
        size = int(exact[0]), int(exact[1])
    elif across := _numbers(f"{WHOLE},", form):
        size = _scaled(width, height, across[0] / width)
    elif down := _numbers(f",{WHOLE}", form):
        size = _scaled(width, height, down[0] / height)
    elif percent := _numbers(f"pct:{DECIMAL}", form):
        size = _scaled(width, height, percent[0] / 100)
    else:
        raise InputError("Give the size as max, pct:n, w,h or !w,h, or w or h alone by its comma.")
    if size[0] > width or size[1] > height:
        refusal = UpscalingError if may_enlarge else InputError
        raise refusal(f"This region has {width} × {height} pixels, and is never enlarged.")
    if min(size) < 1 or not is_within_limits(size):
        raise InputError(
            f"A picture has 1 to {MOST_SIDE_PX:,} pixels a side, and at most {MOST_PIXELS:,} in "
            "all. Ask for the size max, or for tiles."
        )
    return size


def _scaled(width: int, height: int, scale: float) -> tuple[int, int]:
    """A sliver at the page's edge keeps one pixel, unless nothing at all would be left."""
    size = round(width * scale), round(height * scale)
    return (max(size[0], 1), max(size[1], 1)) if max(size) else size


def _largest(width: int, height: int, most_scale: float) -> tuple[int, int]:
    by_area = math.sqrt(MOST_PIXELS / (width * height))
    scale = min(most_scale, MOST_SIDE_PX / max(width, height), by_area)
    size = _scaled(width, height, scale)
    return size if is_within_limits(size) else (int(width * scale), int(height * scale))
