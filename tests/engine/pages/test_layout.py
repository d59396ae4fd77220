import numpy as np
import pytest

from engine.pages.lines import find_layout
from engine.reading.preparation import prepare
from tests.engine.pages import printing
from tests.engine.pages.printing import BODY_LINES, WIDTH, print_page, skewed


def lines_of(page):
    return find_layout(prepare(page).ink).lines


def test_every_line_is_found():
    assert len(lines_of(print_page(notes=3))) == BODY_LINES + 3


@pytest.mark.parametrize("degrees", [-4, -1, 0, 2.4])
def test_skew_is_measured_and_undone(degrees):
    page = skewed(print_page(notes=3), degrees)
    assert prepare(page).skew_degrees == pytest.approx(degrees, abs=0.25)
    assert len(lines_of(page)) == BODY_LINES + 3


def test_shadow_and_dark_border_do_not_change_the_lines():
    clean = print_page(notes=3)
    scan = (clean * np.linspace(0.35, 0.9, WIDTH)).astype(np.uint8)
    scan = np.pad(scan, ((0, 0), (64, 0)))
    assert lines_of(scan).left - 64 == pytest.approx(lines_of(clean).left, abs=1)
    assert lines_of(scan).top == pytest.approx(lines_of(clean).top, abs=1)


@pytest.mark.parametrize("left", [470, 330], ids=["catchword", "signature mark"])
def test_last_word_past_the_middle_is_not_a_line(left):
    assert len(lines_of(print_page(last_word_at=left))) == BODY_LINES


def test_last_word_at_the_margin_is_a_line():
    assert len(lines_of(print_page(last_word_at=printing.LEFT))) == BODY_LINES + 1


def test_page_of_countless_dots_has_no_lines():
    page = np.full((1400, 1000), 255, np.uint8)
    page[1::2, 1::2] = 0
    assert len(lines_of(page)) == 0
