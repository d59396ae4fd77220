import pytest

from engine.errors import InputError
from engine.ocr.counts import Counts, format_accuracy, total
from engine.ocr.text import MAX_CODE_POINTS, normalise


def test_a_runs_accuracy_weighs_pages_by_length():
    run = total([Counts(90, 0, 9, 0), Counts(10, 10, 1, 1)])
    assert (run.char_accuracy, run.word_accuracy) == (0.9, 0.9)


def test_an_empty_truth_has_no_accuracy_but_its_errors_count_in_the_run():
    blank = Counts(0, 5, 0, 1)
    assert blank.char_accuracy is blank.word_accuracy is None
    assert total([blank, Counts(10, 0, 2, 0)]).char_accuracy == 0.5


def test_accuracy_is_not_clipped():
    assert Counts(2, 8, 1, 3).as_record()["char_accuracy"] == -3


@pytest.mark.parametrize(
    ("value", "shown"),
    [(None, "undefined"), (-3, "<0"), (0, "0.00%"), (0.999999, "99.99%"), (1, "100.00%")],
)
def test_accuracy_is_shown_as_perfect_only_when_it_is(value, shown):
    assert format_accuracy(value) == shown


def test_normalising_keeps_lines_and_joiners():
    assert normalise("\ufeff a\u0301\t b \r\n\r\n\u200fc\u200cd\f") == "á b\nc\u200cd"


def test_a_text_past_the_limit_is_refused_with_the_remedy():
    assert len(normalise("a" * MAX_CODE_POINTS)) == MAX_CODE_POINTS
    with pytest.raises(InputError, match="Split it by page"):
        normalise("a" * (MAX_CODE_POINTS + 1))


@pytest.mark.parametrize("marks", ["\u0301\u0316", "\U0001f1e9", "\u0301\u200e"])
def test_an_endless_run_of_marks_is_refused(marks):
    with pytest.raises(InputError, match="in a row"):
        normalise("a" + marks * 1000)
