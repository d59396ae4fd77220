import random
import unicodedata
from itertools import accumulate

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from engine.ocr.alignment import count_errors, find_differences
from engine.ocr.side_by_side import ROW_CODE_POINTS, side_by_side, with_invisibles
from engine.ocr.text import characters, normalise, on_one_line

raw_texts = st.text("ab \n\t\x1c\x85\u0301\u200c\u200d\u200e\u0600कष्िسل", max_size=40)
texts = raw_texts.map(normalise)


def plain_distance(truth, output):
    row = list(range(len(output) + 1))
    for i, wanted in enumerate(truth, 1):
        above, row = row, [i]
        for j, found in enumerate(output, 1):
            row.append(min(above[j] + 1, row[-1] + 1, above[j - 1] + (wanted != found)))
    return row[-1]


def rows_for(truth, output):
    return side_by_side(truth, output, find_differences(truth, output))


def lines(rows, side):
    return ["".join(getattr(span, side) for span in row.spans) for row in rows]


@given(raw_texts, raw_texts)
def test_counts_equal_a_plain_implementation(truth, output):
    counts = count_errors(normalise(truth), normalise(output))
    plain = [unicodedata.normalize("NFC", t.replace("\u200e", "")).split() for t in (truth, output)]
    clusters = [regex.findall(r"\X", " ".join(words)) for words in plain]
    assert (counts.truth_chars, counts.char_errors) == (len(clusters[0]), plain_distance(*clusters))
    assert (counts.truth_words, counts.word_errors) == (len(plain[0]), plain_distance(*plain))


def test_counts_stay_exact_far_from_the_diagonal():
    truth = "".join(random.Random(0).choices("abcdefgh", k=600))
    output = truth[300:] + truth[:300]
    assert count_errors(truth, output).char_errors == plain_distance(truth, output)


def test_inserted_words_cost_accuracy_but_leave_words_correct():
    counts = count_errors("one two three", "one and two tree")
    assert (counts.word_errors, counts.correct_words) == (2, 2)


@given(texts, texts)
def test_differences_are_as_many_as_the_errors(truth, output):
    marked = sum(
        max(len(characters(truth[a:b])), len(characters(output[c:d])))
        for a, b, c, d in find_differences(truth, output)
    )
    assert marked == count_errors(truth, output).char_errors


@given(texts, texts)
def test_rows_hold_both_texts_whole_and_cut_no_character(truth, output):
    spans = [span for row in rows_for(truth, output) for span in row.spans]
    for text, parts in (truth, [s.truth for s in spans]), (output, [s.output for s in spans]):
        assert "".join(parts) == on_one_line(text)
        assert set(accumulate(map(len, parts))) <= {0, *accumulate(map(len, characters(text)))}


def test_a_conjunct_is_marked_whole():
    [row] = rows_for("लक्ष्मी", "लक्ष्मि")
    assert [(s.truth, s.output) for s in row.spans if s.differs] == [("क्ष्मी", "क्ष्मि")]


def test_rows_follow_the_truths_lines():
    rows = rows_for("one two\nthree\nfour", "one\ntwo thrae four")
    assert lines(rows, "output") == ["one two ", "thrae ", "four"]
    assert [row.differs for row in rows] == [False, True, False]


@pytest.mark.parametrize(
    ("truth", "output"), [("word " * 999, ""), ("", "word " * 999), ("字" * 5000, "字" * 5000)]
)
def test_an_endless_line_is_broken_into_rows(truth, output):
    rows = rows_for(truth, output)
    assert max(map(len, lines(rows, "truth") + lines(rows, "output"))) < 3 * ROW_CODE_POINTS


def test_invisible_code_points_are_named_beside_their_whole_character():
    found = [(c, [i.short_name for i in hidden]) for c, hidden in with_invisibles("क्\u200dष\uf502")]
    assert found == [("क्\u200dष", ["ZWJ"]), ("\uf502", ["U+F502"])]


def test_each_rows_direction_follows_most_of_its_letters_not_the_first():
    text = "p. 12 كتاب جديد\nكتاب means a book"
    assert [row.is_right_to_left for row in rows_for(text, text)] == [True, False]
