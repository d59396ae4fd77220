from dataclasses import replace

import pytest

from engine.errors import InputError
from engine.pages.findings import Example
from engine.pages.illustrations.detector import Detector
from engine.pages.illustrations.features import measure
from engine.pages.illustrations.training import train
from engine.pages.view import view_page
from tests.engine.pages.illustrations.drawing import with_chart, with_grid


def example(page, book=""):
    return Example(measure(view_page(page.grey)), tuple(page.pictures), bool(page.pictures), book)


@pytest.fixture(scope="module")
def examples():
    return [example(draw(n), f"book {n}") for n in range(5) for draw in (with_chart, with_grid)]


@pytest.fixture(scope="module")
def detector(examples):
    return train(examples)


def test_it_learns_to_tell_a_chart_from_a_ruled_table(detector):
    chart, grid = (detector.find(example(draw(9)).features) for draw in (with_chart, with_grid))
    assert chart.confidence > detector.threshold > grid.confidence


def test_a_stored_detector_gives_the_same_answer(detector, examples):
    restored = Detector.from_arrays(detector.to_arrays())
    assert restored.find(examples[0].features) == detector.find(examples[0].features)
    assert restored.threshold == detector.threshold


def test_pictures_without_outlines_are_refused(examples):
    with pytest.raises(InputError, match="outlined illustrations"):
        train([replace(one, boxes=()) for one in examples])


def test_pictures_from_one_book_are_refused(examples):
    with pytest.raises(InputError, match="several books"):
        train([one for one in examples if one.book == "book 0" or not one.is_positive])
