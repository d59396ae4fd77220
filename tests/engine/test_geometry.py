import pytest
from PIL import Image, ImageOps

from engine.geometry import Box, Raster


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_box_moves_between_stored_and_upright_as_pillow_turns_the_image(orientation):
    stored = Image.new("L", (100, 50))
    stored.paste(255, (10, 5, 30, 20))
    stored.getexif()[0x0112] = orientation
    upright = ImageOps.exif_transpose(stored)
    box = Box(*(px / side for px, side in zip(upright.getbbox(), upright.size * 2, strict=True)))
    raster = Raster(100, 50, orientation)
    assert raster.pixels(box) == [10, 5, 30, 20]
    assert raster.upright(raster.stored(box)) == pytest.approx(box)
