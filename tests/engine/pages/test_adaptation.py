from dataclasses import replace

import pytest

from engine.errors import InputError
from engine.learning.comparison import Verdict
from engine.pages.adaptation import JudgedPage, retrain
from engine.pages.findings import Kind
from engine.pages.model import PageModel, load_for_shipped_findings, load_model
from tests.engine.pages.labelled_sets import finding

CREDIT_LINE, NOTE = finding(0.85, look=1), finding(0.85, look=-1)


def library(books):
    """In each book the shipped model takes a credit line for a note, and finds a real one."""
    return [
        JudgedPage(found, {Kind.FOOTNOTE: found is NOTE}, f"book {book}", f"{book}:{index}")
        for book in books
        for index, found in enumerate([CREDIT_LINE, NOTE])
    ]


def test_labels_correct_the_pages_that_look_like_them():
    file, comparison = retrain(library(range(8)))
    model = PageModel.from_file(file)
    assert model.kinds_in(model.rescore(CREDIT_LINE)) == set()
    assert model.kinds_in(model.rescore(NOTE)) == {Kind.FOOTNOTE}
    assert list(model.corrections) == [Kind.FOOTNOTE]
    assert model.name != model.training["base"] == load_model().name
    assert (comparison.verdict, comparison.gained, comparison.lost) == (Verdict.BETTER, 8, 0)


def test_one_slip_does_not_overrule_the_shipped_model():
    sure = finding(0.98)
    pages = [JudgedPage(sure, {Kind.FOOTNOTE: book > 0}, str(book), "") for book in range(10)]
    model = PageModel.from_file(retrain(pages)[0])
    assert model.rescore(sure)[Kind.FOOTNOTE].confidence > 0.85


def test_books_that_the_old_model_learned_from_are_not_compared(tmp_path):
    retrain(library(range(6)))[0].save(tmp_path / "old.npz")
    _, comparison = retrain(library(range(8)), tmp_path / "old.npz")
    assert (comparison.compared, comparison.left_out) == (4, 12)


def test_one_book_gives_a_model_but_no_verdict():
    file, comparison = retrain(library([0] * 6))
    assert PageModel.from_file(file).corrections
    assert comparison.verdict == Verdict.TOO_FEW


def test_many_labels_give_a_curve_of_their_own():
    few, many = (PageModel.from_file(retrain(library(range(n)))[0]).curves for n in (6, 30))
    assert few == load_model().curves
    assert {(p.recall, p.false_alarms) for p in many[Kind.FOOTNOTE][5:15]} == {(1, 0)}


def test_a_model_of_an_earlier_release_keeps_its_corrections_and_not_its_curves(tmp_path):
    own = PageModel.from_file(retrain(library(range(30)))[0])
    own.to_file().save(tmp_path / "own.npz")
    assert load_for_shipped_findings(tmp_path / "own.npz").curves == own.curves
    replace(own, training={"base": "earlier"}).to_file().save(tmp_path / "old.npz")
    old = load_for_shipped_findings(tmp_path / "old.npz")
    assert old.curves == load_model().curves != own.curves
    assert old.kinds_in(old.rescore(CREDIT_LINE)) == set()


def test_too_few_labels_are_refused():
    with pytest.raises(InputError, match="at least 10"):
        retrain(library(range(4)))
