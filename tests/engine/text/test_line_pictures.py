import io

import numpy as np
import pytest
from PIL import Image

from engine.geometry import Box
from engine.text import line_pictures
from engine.text.layer import turned
from engine.text.line_pictures import line_jpeg, line_pngs

LINE = Box(0.1, 0.2, 0.7, 0.22)


def pixels_of(encoded):
    return np.asarray(Image.open(io.BytesIO(encoded)))


@pytest.fixture
def page():
    return np.random.default_rng(0).integers(0, 256, (1000, 600), np.uint8)


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_a_line_is_cut_upright_and_without_loss(page, turn, tmp_path):
    Image.fromarray(np.rot90(page, turn // 90)).save(path := tmp_path / "page.png")
    (png,) = line_pngs(path, 0, [turned(LINE, -turn)], turn)
    assert np.array_equal(pixels_of(png), page[200:220, 60:420])


def test_a_box_that_is_empty_or_off_the_page_still_has_a_picture(page, tmp_path):
    Image.fromarray(page).save(path := tmp_path / "page.png")
    boxes = [Box(0.5, 0.5, 0.5, 0.5), Box(1.2, 1.2, 1.5, 1.3), Box(-1, -1, 2, 2)]
    assert [pixels_of(png).shape for png in line_pngs(path, 0, boxes)] == [
        (1, 1),
        (1, 1),
        page.shape,
    ]
    assert all(pixels_of(line_jpeg(path, 0, box)).size for box in boxes)


def test_surroundings_are_dimmed_and_a_page_is_decoded_once(tmp_path, monkeypatch):
    Image.new("L", (600, 1000), 0).save(path := tmp_path / "page.png")
    shown = pixels_of(line_jpeg(path, 0, LINE))
    assert shown.shape == (20 + 2 * 18, 360 + 2 * 18, 3)
    assert shown[28, 200].max() < 20 < 140 < shown[3, 200].min()
    monkeypatch.delattr(line_pictures, "open_file")
    assert line_jpeg(path, 0, Box(0.1, 0.5, 0.7, 0.52))
