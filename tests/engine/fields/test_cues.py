import pytest

from engine.fields.cues import context, text
from engine.fields.cues.vocabulary import learn_cues
from engine.geometry import Box
from engine.text.fragments import Fragment


@pytest.mark.parametrize(
    ("written", "kind", "has_it"),
    [
        ("19/10/2018 20:49", "a date", True),
        ("2018-10-19", "a date", True),
        ("5 Mar 2018", "a date", True),
        ("07-3507405", "a date", False),
        ("Marching on", "a month", False),
        ("19.10.2018", "an amount", False),
        ("ann@example.org", "an e-mail address", True),
    ],
)
def test_kinds_of_text_are_recognised(written, kind, has_it):
    assert (kind in text.kinds(written)) == has_it


@pytest.mark.parametrize("written", ["1,234.50", "1.234,50", "2 x 617.25 1234. 50", "१२३४.५०"])
def test_amount_is_read_however_it_is_punctuated(written):
    assert text.last_amount(written) == 123450


def test_total_is_the_difference_of_cash_and_change():
    phrases = context.amounts([Fragment("d", one) for one in ("9.00", "10.00", "0.70", "9.30")])
    is_difference = [any("difference" in phrase for phrase in one) for one in phrases]
    assert is_difference == [False, False, False, True]


def test_row_lends_its_words_only_on_its_own_page():
    left, right = Box(0.1, 0.5, 0.3, 0.52), Box(0.7, 0.505, 0.9, 0.525)
    fragments = [
        Fragment("d", "Total", box=left),
        Fragment("d", "9.00", box=right),
        Fragment("d", "8.00", box=right, page=2),
        Fragment("d", "7.00"),
    ]
    cues, (matrix,) = learn_cues(fragments, [("words", "level")])
    assert cues.values == {"words": ["total"]}
    assert matrix.nonzero()[0].tolist() == [1]


def test_word_of_only_one_document_is_not_kept():
    fragments = [Fragment("a", "By Okonkwo, Okonkwo"), Fragment("b", "by Lindqvist")]
    assert learn_cues(fragments, [("words", "0")])[0].values == {"words": ["by"]}


@pytest.mark.parametrize(
    ("count", "phrase"),
    [
        (0, "no lines"),
        (1, "1 line"),
        (2, "2 lines"),
        (7, "6 or 7 lines"),
        (8, "8 to 10 lines"),
        (10, "8 to 10 lines"),
        (25, "25 or more lines"),
    ],
)
def test_counts_are_worded_as_whole_numbers(count, phrase):
    assert context.BEFORE(count) == f"has {phrase} before it"
