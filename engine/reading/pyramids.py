"""A page as one ZIP of JPEG tiles, so that it is decoded once and any part of it is then cheap."""

import io
from pathlib import Path
from typing import IO
from zipfile import ZipFile

from PIL import Image, ImageOps

from engine.reading.documents import open_file
from engine.reading.previews import JPEG_QUALITY
from engine.reading.tiling import TILE_PX, Cutout, Region, levels, reduced, tiles_under

# A scan that is a few pixels larger than a level does not need the next, of four times the size.
NEARLY = 0.98


def write_pyramid(
    path: Path, index: int, full: tuple[int, int], finest: int, target: Path | IO[bytes]
) -> None:
    """From level `finest` on, but without those that would only enlarge a scan in a PDF."""
    with open_file(path) as document:
        if document.scan(index):
            sharp_px = NEARLY * document.sharp_px(index)
            while finest + 1 in levels(full) and max(reduced(full, finest + 1)) >= sharp_px:
                finest += 1
        size = reduced(full, finest)
        picture = document.picture(index, max(size))
    # A PDF's page is rounded outwards, and resampling it for that one pixel would blur it.
    if not all(0 <= has - needs <= 1 for has, needs in zip(picture.size, size, strict=True)):
        picture = picture.resize(size, Image.Resampling.LANCZOS, reducing_gap=2)
    with ZipFile(target, "w") as pyramid:
        for level in levels(full)[finest:]:
            for tile in tiles_under(Region(0, 0, *full), level):
                place = tile.column * TILE_PX, tile.row * TILE_PX
                part = Region(*place, *reduced(tile.region(full).size, level))
                pyramid.writestr(tile.name, _jpeg(picture.crop(part.corners)))
            picture = picture.reduce(2)


def cutout_jpeg(source: Path | IO[bytes], full: tuple[int, int], cutout: Cutout) -> bytes:
    """Put together from the tiles of a pyramid."""
    with ZipFile(source) as pyramid:
        finest = int(pyramid.namelist()[0].partition("/")[0])
        level = max(finest, cutout.level(full))
        tiles = list(tiles_under(cutout.region, level))
        left, top, _, _ = tiles[0].region(full).corners
        _, _, right, bottom = tiles[-1].region(full).corners
        sheet = Image.new("RGB", reduced((right - left, bottom - top), level))
        for tile in tiles:
            place = (tile.column - tiles[0].column) * TILE_PX, (tile.row - tiles[0].row) * TILE_PX
            sheet.paste(Image.open(io.BytesIO(pyramid.read(tile.name))), place)
    x0, y0, x1, y1 = cutout.region.corners
    scale = 2**level
    box = (x0 - left) / scale, (y0 - top) / scale, (x1 - left) / scale, (y1 - top) / scale
    picture = sheet.resize(cutout.size, Image.Resampling.BICUBIC, box)
    if cutout.is_mirrored:
        picture = ImageOps.mirror(picture)
    picture = picture.rotate(-cutout.degrees, expand=True)
    return _jpeg(picture.convert("L") if cutout.is_grey else picture)


def uncached_cutout_jpeg(
    path: Path, index: int, full: tuple[int, int], finest: int, cutout: Cutout
) -> bytes:
    write_pyramid(path, index, full, finest, pyramid := io.BytesIO())
    return cutout_jpeg(pyramid, full, cutout)


def _jpeg(picture: Image.Image) -> bytes:
    # What the original says of itself, such as who scanned it, stays behind.
    picture.info = {}
    picture.save(encoded := io.BytesIO(), "JPEG", quality=JPEG_QUALITY)
    return encoded.getvalue()
