import numpy as np
import pytest

from engine.pages.detection import find_on
from engine.pages.evaluation import overlap
from engine.pages.findings import Kind
from engine.pages.model import load_model
from engine.pages.turns import upright_view
from engine.text.layer import turned
from tests.engine.pages.illustrations.drawing import (
    PicturePage,
    with_chart,
    with_grid,
    with_photograph,
)


def pictures_on(grey):
    model = load_model()
    return model.regions_in(find_on(model, upright_view(grey))).get(Kind.ILLUSTRATION, [])


@pytest.mark.parametrize("draw", [with_chart, with_photograph])
def test_a_picture_is_outlined(draw):
    page = draw().dark_edges()
    ((box, _),) = pictures_on(page.grey)
    assert overlap([box], page.pictures) > 0.85


def test_a_turned_negative_has_the_same_picture():
    page = with_chart()
    ((box, _),) = pictures_on(np.ascontiguousarray(np.rot90(~page.grey, -1)))
    assert overlap([box], [turned(page.pictures[0], 90)]) > 0.85


def test_a_ruled_table_is_no_picture():
    assert not pictures_on(with_grid().grey)


def test_each_picture_has_its_own_box_and_confidence_and_a_table_between_has_none():
    page = PicturePage().chart(220, 110, 780, 360).prose(400, 530).table(550, 6, "grid")
    page.prose(790, 920).photograph(300, 950, 700, 1270)
    boxes, confidences = zip(*pictures_on(page.grey), strict=True)
    assert all(overlap([a], [b]) > 0.85 for a, b in zip(boxes, page.pictures, strict=True))
    assert confidences[0] != confidences[1]
