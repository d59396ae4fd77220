from dataclasses import replace

import pytest

from engine.errors import InputError
from engine.pages.findings import Example
from engine.pages.tables.detector import Detector
from engine.pages.tables.features import measure
from engine.pages.tables.training import train
from engine.pages.view import view_page
from tests.engine.pages.tables.typesetting import Page, table_among_prose


def example(page, book=""):
    return Example(measure(view_page(page.grey)), tuple(page.tables), bool(page.tables), book)


@pytest.fixture(scope="module")
def examples():
    return [
        example(page, f"book {seed}")
        for seed in range(6)
        for page in (table_among_prose(seed=seed), Page(seed).contents(), Page(seed).prose())
    ]


@pytest.fixture(scope="module")
def detector(examples):
    return train(examples)


def test_it_learns_to_tell_a_table_from_a_contents_page(detector):
    table, contents = example(table_among_prose(seed=9)), example(Page(9).contents())
    assert detector.find(table.features).confidence > detector.threshold
    assert detector.find(contents.features).confidence < detector.threshold


def test_a_stored_detector_gives_the_same_answer(detector, examples):
    restored = Detector.from_arrays(detector.to_arrays())
    assert restored.find(examples[0].features) == detector.find(examples[0].features)
    assert restored.threshold == detector.threshold


def test_a_blank_page_has_no_table_but_as_much_evidence(detector, examples):
    blank = detector.find(example(Page()).features)
    assert (blank.confidence, blank.boxes) == (0, ())
    assert len(blank.evidence) == len(detector.find(examples[0].features).evidence)


def test_tables_without_outlines_are_refused(examples):
    with pytest.raises(InputError, match="outlined tables"):
        train([replace(one, boxes=()) for one in examples])


def test_tables_from_one_book_are_refused(examples):
    with pytest.raises(InputError, match="several books"):
        train([one for one in examples if one.book == "book 0" or not one.is_positive])
