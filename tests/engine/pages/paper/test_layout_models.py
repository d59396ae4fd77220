import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.learning.terms import Condition
from engine.pages.lines import find_layout
from engine.pages.paper.features import measure_layout
from engine.pages.paper.line_boxes import COEFFICIENTS, normalise, summarise
from engine.pages.paper.typography import measure_type
from engine.pages.paper.wording import GAP_MEASURES, MEASURES, describe_term
from engine.reading.preparation import prepare
from tests.engine.pages.printing import print_page

AT_BEST_GAP = list(GAP_MEASURES).index


def features_of(page):
    return measure_layout(prepare(page).ink)


def test_series_is_scaled_from_its_least_value_to_its_mean():
    series = np.array([[10.0, 20, 60], [7, 7, 7]])
    assert normalise(series).tolist() == [[0, 0.5, 2.5], [0, 0, 0]]


@pytest.mark.parametrize("lines", [5, 20, 60])
def test_same_wave_has_the_same_summary_on_pages_of_any_length(lines):
    wave = 1 + np.cos(3 * np.pi * (np.arange(lines) + 0.5) / lines)
    assert summarise(wave[None])[0] == pytest.approx([1, 0, 0, 0.5] + [0] * (COEFFICIENTS - 4))


def test_notes_measure_smaller_in_proportion_to_their_type():
    ink = prepare(print_page(notes=3)).ink
    typography = measure_type(find_layout(ink), ink)
    for sizes in (typography.x_height, typography.short_glyph_height, typography.stem_spacing):
        assert sizes[-3:].mean() / sizes[:-3].mean() == pytest.approx(15 / 21, abs=0.08)


@pytest.mark.parametrize("notes", [1, 4])
def test_likeliest_gap_is_above_the_notes(notes):
    rules = features_of(print_page(notes=notes)).rules
    assert math.exp(rules[AT_BEST_GAP("lines_below")]) == pytest.approx(notes)
    assert rules[AT_BEST_GAP("rule")] == 1


@pytest.mark.parametrize("left", [470, 330], ids=["catchword", "signature mark"])
def test_last_word_past_the_middle_leaves_the_gaps_as_they_were(left):
    marked = features_of(print_page(last_word_at=left))
    assert marked.rules[:66] == pytest.approx(features_of(print_page()).rules[:66], abs=0.02)


@pytest.mark.parametrize("tone", [0, 200, 255])
@pytest.mark.parametrize("shape", [(1, 1), (1, 1400), (1400, 1), (900, 600)])
def test_blank_page_of_any_shape_has_no_features(tone, shape):
    assert features_of(np.full(shape, tone, np.uint8)) is None


@settings(max_examples=40)
@given(st.integers(0, 850), st.integers(0, 590), st.floats(0, 0.5), st.integers(0, 99))
def test_torn_and_dirty_pages_give_finite_features_or_none(top, left, dirt, seed):
    page = print_page(notes=3)[top:, left:].copy()
    page[np.random.default_rng(seed).random(page.shape) < dirt] = 0
    if features := features_of(page):
        assert (len(features.boxes), len(features.rules), len(MEASURES)) == (60, 72, 72)
        assert np.isfinite([*features.boxes, *features.rules]).all()


def test_term_is_worded_in_a_readers_units():
    smaller = Condition(AT_BEST_GAP("x_height"), False, math.log(0.85))
    few = Condition(AT_BEST_GAP("lines_below"), False, math.log(3.5))
    ruled = Condition(71, True, math.log1p(0.5))
    assert describe_term((smaller, few)) == (
        "At the likeliest gap, the x-height below is under 0.85 times that above "
        "and at most 3 lines follow."
    )
    assert describe_term((few, ruled)).endswith(
        "follow; and on the whole page, there is at least 1 printed rule."
    )
