from dataclasses import replace
from itertools import repeat

import pytest

from engine.audit.estimates import Estimate, LineEstimate
from engine.audit.readings import Reading, better_rate, on_equal_terms
from engine.audit.rereading import Gain, Rereading, draw_sample
from engine.text.layer import Block, Layer, Line, Word
from tests.audit_pages import misread_lines

RIGHT = "Es iſt ſo ſchön, daß ſie ſich ſelbſt ſehen laſſen, und ſeine Reiſe war gut.\n" * 4
WRONG = RIGHT.replace("e", "c")


def reading(text, cer, language="deu", model="frk"):
    layer = replace(Layer.of_text(text), language=model)
    return Reading(layer, Estimate(language, (LineEstimate(len(text), 0),), cer, cer, cer))


def test_a_clearly_lower_estimate_is_better():
    assert better_rate(reading(WRONG, 0.1), reading(RIGHT, 0.02)) == 0.02


@pytest.mark.parametrize(
    "new",
    [
        pytest.param(reading(RIGHT, 0.085), id="by a hair"),
        pytest.param(reading(RIGHT[: len(RIGHT) * 3 // 4], 0), id="says less"),
        pytest.param(reading(WRONG, 0), id="says the same"),
        pytest.param(reading(RIGHT.replace("ſ", "s"), 0), id="modernised"),
        pytest.param(reading(RIGHT, 0, language="nld"), id="another language"),
        pytest.param(reading(RIGHT, 0, model="eng"), id="another model"),
        pytest.param(reading(RIGHT, None), id="not judged"),
        pytest.param(reading("", 0), id="empty"),
    ],
)
def test_a_lower_estimate_is_not_enough(new):
    assert better_rate(reading(WRONG, 0.1), new) is None


def test_long_s_read_as_f_is_not_better():
    old, new = WRONG.replace("ſ", "s"), RIGHT.replace("ſ", "f")
    assert better_rate(reading(old, 0.1), reading(new, 0, model="deu")) is None


def test_text_that_cannot_be_judged_stays_but_none_at_all_gives_way():
    assert better_rate(reading(WRONG, None), reading(RIGHT, 0)) is None
    assert better_rate(reading("", 1, language=""), reading(RIGHT, 0.02)) == 0.02


def test_a_gain_weighs_pages_by_length_and_keeps_what_was_not_bettered():
    pages = [(300, 0.1, 0.02), (100, 0.06, None), (900, None, None)]
    gain = Gain.of([Rereading(Layer(), *page) for page in pages])
    assert (gain.pages, gain.before, gain.after) == pytest.approx((2, 0.09, 0.03))
    assert Gain.of([Rereading(Layer(), *pages[2])]) is None


def test_a_sample_is_seeded_and_spans_good_and_bad_pages():
    rates = {number: number / 100 for number in range(100)}
    assert [number // 20 for number in draw_sample(rates)] == [0, 1, 2, 3, 4]
    assert draw_sample(rates) == draw_sample(rates) != draw_sample(rates, seed=1)
    assert (draw_sample({7: 0.1}), draw_sample({})) == ([7], [])


def test_both_readings_are_estimated_without_their_confidences():
    def sure(confidence):
        words = (tuple(Word(one, None, confidence) for one in line.split()) for line in lines)
        return Layer((Block(tuple(map(Line, lines, repeat(None), words))),))

    lines = misread_lines(1)
    assert on_equal_terms([sure(0.99)], "") == on_equal_terms([sure(0.2)], "")
