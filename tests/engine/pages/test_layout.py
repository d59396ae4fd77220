import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.pages.features import measure_page
from engine.pages.lines import find_layout
from engine.pages.preparation import prepare
from engine.pages.typography import measure_type
from tests.engine.pages import printing
from tests.engine.pages.printing import BODY_LINES, HEIGHT, WIDTH, print_page, skewed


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


def test_notes_measure_smaller_in_proportion_to_their_type():
    ink = prepare(print_page(notes=3)).ink
    typography = measure_type(find_layout(ink), ink)
    for sizes in (typography.x_height, typography.short_glyph_height, typography.stem_spacing):
        assert sizes[-3:].mean() / sizes[:-3].mean() == pytest.approx(15 / 21, abs=0.08)


@pytest.mark.parametrize("notes", [1, 4])
def test_best_split_is_above_the_notes(notes):
    foot = measure_page(print_page(notes=notes)).foot
    assert foot.y0 * HEIGHT == pytest.approx(printing.NOTES_TOP, abs=6)
    assert foot.y1 * HEIGHT == pytest.approx(
        printing.NOTES_TOP + notes * printing.NOTES_PITCH, abs=6
    )


def test_box_is_given_on_the_page_as_scanned():
    page = print_page(notes=3)
    only_notes = page.copy()
    only_notes[: printing.NOTES_TOP] = 255
    rows, columns = np.nonzero(skewed(only_notes, 4) < 128)
    expected = (
        columns.min() / WIDTH,
        rows.min() / HEIGHT,
        columns.max() / WIDTH,
        rows.max() / HEIGHT,
    )
    assert measure_page(skewed(page, 4)).foot == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("tone", [0, 200, 255])
@pytest.mark.parametrize("shape", [(1, 1), (1, 1400), (1400, 1), (900, 600)])
def test_blank_page_of_any_shape_has_no_features(tone, shape):
    assert measure_page(np.full(shape, tone, np.uint8)) is None


def test_page_of_countless_dots_has_no_features():
    page = np.full((1400, 1000), 255, np.uint8)
    page[1::2, 1::2] = 0
    assert measure_page(page) is None


@settings(max_examples=60)
@given(st.integers(0, 850), st.integers(0, 590), st.floats(0, 0.5), st.integers(0, 99))
def test_torn_and_dirty_pages_give_72_finite_features_or_none(top, left, dirt, seed):
    page = print_page(notes=3)[top:, left:].copy()
    page[np.random.default_rng(seed).random(page.shape) < dirt] = 0
    if features := measure_page(page):
        assert features.values.shape == (72,)
        assert np.isfinite(features.values).all()
        assert 0 <= features.foot.y0 < features.foot.y1 <= 1
