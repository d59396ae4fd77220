import io

import cv2
import numpy as np
import pytest
from PIL import Image

from engine.reading.documents import open_file
from engine.reading.previews import page_png
from tests.support import AWKWARD, CASES

DEPTHS = CASES / "reported/image-depths"


def seen(path, **options):
    with open_file(path) as image:
        return image.render(0, 1000, **options)


@pytest.mark.parametrize("name", ["float.tif", "rgb48_white65535.jp2"])
def test_a_deep_image_is_dark_text_on_white_and_is_converted_for_engines(name):
    for pixels in (seen(DEPTHS / name), Image.open(io.BytesIO(page_png(DEPTHS / name, 0)))):
        assert (np.min(pixels), np.median(pixels)) == (0, 255)
    with open_file(DEPTHS / name) as image:
        assert not image.is_ordinary(0)


@pytest.mark.parametrize("bare", [False, True])
def test_sixteen_bit_jpeg_2000_keeps_its_colours(tmp_path, bare):
    blue_green_red = np.full((64, 64, 3), (0, 32896, 65535), np.uint16)
    data = cv2.imencode(".jp2", blue_green_red, [cv2.IMWRITE_JPEG2000_COMPRESSION_X1000, 1000])[1]
    start = bytes(data).index(b"\xff\x4f\xff\x51") if bare else 0
    (tmp_path / "page").write_bytes(data[start:])
    assert seen(tmp_path / "page", colour=True)[9, 9].tolist() == [255, 128, 0]


@pytest.mark.parametrize("white", [1, 255, 65535])
@pytest.mark.parametrize(("kind", "channels"), [("f4", 1), ("f8", 1), ("f4", 3)])
def test_a_tiff_of_floats_is_not_darkened_by_a_few_wild_values(tmp_path, white, kind, channels):
    values = np.full((40, 40, channels), white, kind)
    values[:5] = -0.2 * white
    values[20, :3] = np.array([np.nan, np.inf, 3 * white])[:, None]
    cv2.imwrite(str(tmp_path / "page.tif"), values, [cv2.IMWRITE_TIFF_COMPRESSION, 1])
    grey = seen(tmp_path / "page.tif")
    assert (grey[0, 0], grey[30, 30]) == (0, 255)


@pytest.mark.parametrize("mode", ["1", "L", "RGB"])
def test_a_tiffs_page_is_given_at_its_own_pixels_and_resolution(tmp_path, mode):
    noise = np.random.default_rng(0).integers(256, size=(2, 9, 4100, 3), dtype=np.uint8)
    first, second = (Image.fromarray(page).convert(mode) for page in noise)
    first.save(tmp_path / "book.tif", save_all=True, append_images=[second], dpi=(400, 400))
    page = Image.open(io.BytesIO(page_png(tmp_path / "book.tif", 1)))
    assert (page.mode, page.tobytes()) == (mode, second.tobytes())
    assert page.info["dpi"] == pytest.approx((400, 400), abs=0.1)


def test_a_turned_photograph_is_given_upright():
    with open_file(AWKWARD / "camera-rotated.jpg") as image:
        assert not image.is_ordinary(0)
        upright = image.render(0, 10_000, colour=True)
    page = Image.open(io.BytesIO(page_png(AWKWARD / "camera-rotated.jpg", 0)))
    assert np.array_equal(page.convert("RGB"), upright)
