import numpy as np
import pytest

from engine.errors import InputError
from engine.pages.findings import Example
from engine.pages.footnotes import Detector, measure
from engine.pages.footnotes.training import train
from engine.pages.view import view_page
from tests.engine.pages.printing import print_page


def measured(**options):
    return measure(view_page(print_page(**options)))


@pytest.fixture(scope="module")
def examples():
    return [
        Example(measured(notes=seed % 2 * (2 + seed % 3), seed=seed), (), seed % 2, str(seed // 2))
        for seed in range(12)
    ]


@pytest.fixture(scope="module")
def detector(examples):
    return train(examples, seed=0)


def test_a_few_books_without_boxes_teach_it_unseen_pages(detector):
    assert detector.find(measured(notes=3, seed=50)).confidence > detector.threshold
    assert detector.find(measured(seed=51)).confidence < detector.threshold


def test_it_answers_alike_when_stored_and_when_trained_again(detector, examples):
    page = measured(notes=2, seed=52)
    assert Detector.from_arrays(detector.to_arrays()).find(page) == detector.find(page)
    assert train(examples, seed=0).find(page) == detector.find(page)


def test_a_blank_page_has_no_box_but_as_much_evidence_as_any(detector):
    blank = detector.find(measure(view_page(np.full((900, 600), 255, np.uint8))))
    assert (blank.confidence, blank.boxes) == (0, ())
    assert len(blank.evidence) == len(detector.find(measured()).evidence)


def test_notes_from_one_book_are_too_few(examples):
    with pytest.raises(InputError, match="two books"):
        train(examples[:3], seed=0)
