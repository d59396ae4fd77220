"""Negatives and turned pages give the answers of the upright positive."""

import numpy as np
import pymupdf
import pytest
from PIL import Image

from engine.geometry import Box
from engine.pages.detection import detect
from engine.pages.findings import Kind
from engine.pages.model import load_model
from engine.pages.turns import lies_level, upright_view
from engine.text.layer import turned
from tests.support import AWKWARD


@pytest.fixture(scope="module")
def page():
    with Image.open(AWKWARD / "clean.png") as image:
        image.thumbnail((1400, 1400))
        return np.asarray(image.convert("L"))


def found_on(grey, folder):
    Image.fromarray(grey).save(folder / "page.png", compress_level=0)
    return detect([folder / "page.png"], [0])[0]


@pytest.mark.parametrize(
    ("turn", "is_negative"), [(0, True), (90, False), (180, False), (270, True)]
)
def test_a_bare_scan_gives_the_same_notes_any_way_up(page, tmp_path, turn, is_negative):
    upright = found_on(page, tmp_path)[Kind.FOOTNOTE]
    finding = found_on(np.rot90(~page if is_negative else page, turn // 90), tmp_path)
    assert finding.turn == turn
    assert load_model().kinds_in(finding) == {Kind.FOOTNOTE}
    assert finding[Kind.FOOTNOTE].confidence == upright.confidence
    (box,) = finding[Kind.FOOTNOTE].boxes
    assert turned(box, turn) == pytest.approx(upright.boxes[0], abs=1e-3)


def test_prose_seen_from_the_side_does_not_lie_level(page):
    view, middle = upright_view(page), Box(0.2, 0.2, 0.8, 0.8)
    assert lies_level(view, middle)
    assert not lies_level(view.turned(90), middle)
    assert not lies_level(view, Box(0, 0, 0.01, 0.01))


def test_noise_is_left_as_it_is_shown():
    specks = np.random.default_rng(0).random((150, 100)) > 0.15
    assert upright_view(specks.repeat(5, 0).repeat(5, 1) * np.uint8(255)).turn == 0


@pytest.mark.parametrize("quarters", [1, 3])
def test_a_sideways_table_is_outlined_beside_upright_prose(page, tmp_path, quarters):
    with pymupdf.open() as document:
        sheet = document.new_page(width=600, height=420)
        for row in range(14):
            cells = ("Harbour dues" if row % 2 else "Pilotage", 1840 + row, 37 * row, f"{row}.25")
            for left, cell in zip((40, 240, 370, 490), cells, strict=True):
                sheet.insert_text((left, 52 + 25 * row), str(cell), fontname="tiro", fontsize=22)
        for top in (28, 58, 388):
            sheet.draw_line((30, top), (570, top))
        drawn = sheet.get_pixmap(colorspace="gray")
    table = np.rot90(np.frombuffer(drawn.samples, np.uint8).reshape(420, 600), quarters)
    both = page.copy()
    both[660:] = page.max()
    both[700:1300, 280:700] = table
    finding = found_on(both, tmp_path)
    ((box, _),) = load_model().regions_in(finding)[Kind.TABLE]
    assert finding.turn == 0
    assert (box.y0, box.y1) == pytest.approx((730 / len(both), 1270 / len(both)), abs=0.04)
