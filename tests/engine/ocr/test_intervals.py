import random
from statistics import mean, pstdev

import pytest

from engine.ocr.intervals import interval, resampled_sums


def test_each_resample_is_made_of_whole_pages():
    sums = resampled_sums([(10**12, 0, 1), (3, 0, 255)])
    assert set(map(tuple, sums)) == {(2 * 10**12, 0, 2), (10**12 + 3, 0, 256), (6, 0, 510)}


def test_the_same_pages_give_the_same_resamples_in_any_order():
    pages = [(100 + n, n * n % 7) for n in range(30)]
    assert resampled_sums(pages) == resampled_sums(pages[::-1])


def test_one_page_or_an_undefined_figure_has_no_interval():
    assert resampled_sums([(5, 1)]) == []
    assert interval([None, None, None]) is None


def test_an_interval_holds_the_middle_95_percent():
    assert interval([None, *range(1001)]) == (25, 975)


@pytest.mark.parametrize("count", [100, 1750])
def test_the_spread_is_the_standard_error_with_and_without_bundles(count):
    chance = random.Random(1)
    errors = [round(chance.expovariate(1 / 40)) for _ in range(count)]
    low, high = interval(wrong / pages for pages, wrong in resampled_sums([(1, n) for n in errors]))
    assert low < mean(errors) < high
    assert high - low == pytest.approx(2 * 1.96 * pstdev(errors) / count**0.5, rel=0.1)
