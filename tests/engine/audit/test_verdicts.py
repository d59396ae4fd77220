"""Drawing lines and judging by them, on a made-up delivery whose every error is known."""

from collections import Counter

import numpy as np
import pytest

from engine.audit.counting import Count
from engine.audit.estimates import Forecast
from engine.audit.sampling import draw_lines, total_of
from engine.audit.verdicts import LEAST_DRAWS, Checked, Evidence, Verdict, measure

random = np.random.default_rng(1)
LENGTHS = random.integers(10, 70, (60, 30))
# Every sixth page is poor, and some lines are far worse than their page.
EXPECTED = LENGTHS * np.where(np.arange(60) % 6, 0.01, 0.1)[:, None] * random.gamma(1, 1, (60, 30))
ERRORS = random.poisson(EXPECTED).clip(0, LENGTHS)
RATE = ERRORS.sum() / LENGTHS.sum()
ESTIMATES = {"good": EXPECTED, "none": 0 * EXPECTED, "inverted": np.where(ERRORS, 0, LENGTHS / 10)}


def sample(estimates, seed, count):
    lines = [list(map(Forecast, *page)) for page in zip(LENGTHS, ESTIMATES[estimates], strict=True)]
    pages = list(map(total_of, lines))
    checked = [
        Checked(one.probability, one.forecast, Count(LENGTHS[one[:2]], ERRORS[one[:2]]))
        for one in draw_lines(pages, lines.__getitem__, seed, count)
    ]
    return checked, total_of(pages)


def test_lines_come_as_often_as_their_stated_probability_even_if_their_page_was_rounded():
    pages = [Forecast(100, 0), Forecast(0, 0), Forecast(100, 10)]
    lines = {0: [Forecast(25, 0), Forecast(75, 0)], 2: [Forecast(49, 0), Forecast(49, 9.7)]}
    draws = draw_lines(pages, lines.__getitem__, 1, 20_000)

    stated = {one[:2]: one.probability for one in draws}
    expected = {(0, 0): 0.125, (0, 1): 0.125, (2, 0): 0.125, (2, 1): 0.625}
    assert stated == pytest.approx(expected)
    seen = {line: n / len(draws) for line, n in Counter(one[:2] for one in draws).items()}
    assert seen == pytest.approx(expected, abs=0.01)
    assert total_of(list({one[:2]: one.forecast for one in draws}.values())) == (200, 10)


def test_a_seed_gives_the_same_lines_however_many_are_drawn():
    assert sample("good", 7, 50)[0] == sample("good", 7, 200)[0][:50] != sample("good", 8, 50)[0]


@pytest.mark.parametrize("estimates", ESTIMATES)
def test_wrong_estimates_bring_no_bias_and_stopping_early_few_wrong_verdicts(estimates):
    samples = [Evidence.of(*sample(estimates, seed, 400)) for seed in range(60)]

    assert np.mean([one.errors for one in samples]) == pytest.approx(RATE, rel=0.06)
    # At the true rate either verdict is wrong, and each may come one time in forty.
    assert sum(one.decide(RATE)[0] != Verdict.OPEN for one in samples) <= 3


@pytest.mark.parametrize(("level", "verdict"), [(2, Verdict.PASS), (0.5, Verdict.FAIL)])
def test_good_estimates_give_the_verdict_sooner(level, verdict):
    def draws(estimates):
        found = [measure(*sample(estimates, seed, 1500), 1 - level * RATE) for seed in range(12)]
        assert {one.verdict for one in found} == {verdict}
        return sum(one.draws for one in found)

    assert draws("good") < 0.8 * draws("none")


def test_the_interval_narrows_until_it_leaves_the_level_and_later_lines_change_nothing():
    checked, total = sample("good", 3, 1000)
    required = 1 - 1.6 * RATE
    end = measure(checked, total, required)
    early, before = (measure(checked[:n], total, required) for n in (10, end.draws - 1))

    assert end == measure(checked[: end.draws], total, required)
    assert (before.verdict, end.verdict) == (Verdict.OPEN, Verdict.PASS)
    assert early.low < before.low < required <= end.low < 1 - RATE < end.high <= early.high


def test_a_ruined_line_undoes_the_bold_bets_and_a_few_lines_decide_nothing():
    def after(*errors, required):
        checked = [Checked(0.001, Forecast(50, 0), Count(50, one)) for one in errors]
        return measure(checked, Forecast(50_000, 0), required)

    assert after(*[0] * 100, required=0.98).verdict == Verdict.PASS
    assert after(50, *[0] * 100, required=0.98).verdict == Verdict.OPEN
    assert after(*[25] * 100, required=0.98).draws == LEAST_DRAWS
    assert after(0, 1, 2, required=0.98).accuracy == pytest.approx(0.98)
