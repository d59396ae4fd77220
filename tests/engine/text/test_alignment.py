"""Our counts against a plain implementation of the definitions."""

import random
import unicodedata
from collections import Counter
from itertools import accumulate
from unittest.mock import patch

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import InputError
from engine.ocr.measures import measure_page
from engine.ocr.rules import Rules
from engine.ocr.side_by_side import side_by_side
from engine.ocr.text import TranscriptPage, normalise, on_one_line
from engine.ocr.units import aksharas
from engine.text import alignment

raw_texts = st.text("ab \n", max_size=30) | st.text(
    "ab \n\t\x1c\x85\u0301\u200c\u200d\u200e\u0600कष्िಸ್ತسل\u1100\u1161😀", max_size=40
)
texts = raw_texts.map(normalise)


def measured(truth, output):
    return measure_page(
        TranscriptPage(normalise(truth)), TranscriptPage(normalise(output)), Rules()
    )


def plain_distance(truth, output):
    row = list(range(len(output) + 1))
    for i, wanted in enumerate(truth, 1):
        above, row = row, [i]
        for j, found in enumerate(output, 1):
            row.append(min(above[j] + 1, row[-1] + 1, above[j - 1] + (wanted != found)))
    return row[-1]


@given(raw_texts, raw_texts)
def test_counts_equal_a_plain_implementation(truth, output):
    measures = measured(truth, output)
    counts = measures.counts
    words = [unicodedata.normalize("NFC", t.replace("\u200e", "")).split() for t in (truth, output)]
    clusters = [regex.findall(r"\X", " ".join(side)) for side in words]
    assert (counts.truth_chars, counts.char_errors) == (len(clusters[0]), plain_distance(*clusters))
    assert (counts.truth_words, counts.word_errors) == (len(words[0]), plain_distance(*words))
    assert counts.insertions + counts.deletions + counts.substitutions == counts.char_errors
    assert counts.insertions - counts.deletions == len(clusters[1]) - len(clusters[0])
    missed, invented = (Counter(a) - Counter(b) for a, b in (words, words[::-1]))
    assert measures.missed_words == missed
    assert counts.unordered_word_errors == max(missed.total(), invented.total())


def test_counts_stay_exact_far_from_the_diagonal():
    truth = "".join(random.Random(0).choices("abcdefgh", k=600))
    output = truth[300:] + truth[:300]
    assert measured(truth, output).counts.char_errors == plain_distance(truth, output)


@given(*[st.text("abc", max_size=60)] * 3)
def test_a_book_is_aligned_exactly_however_its_windows_mislead(shared, truth_only, output_only):
    truth, output = shared + truth_only + shared, output_only + shared + shared
    with patch.multiple(alignment, LONGEST_PAGE=0, WINDOWS=(8, 16), ANCHOR_LENGTH=2):
        found = alignment.align(truth, output)
    assert found.errors == plain_distance(truth, output)
    mended = list(truth)
    for a, b, c, d in reversed(found.differences):
        mended[a:b] = output[c:d]
    assert "".join(mended) == output


def test_a_book_that_lost_a_page_is_never_aligned_in_one_piece():
    truth = "".join(random.Random(0).choices("abcdefghijklmnop", k=40_000))
    output = (truth[:9000] + truth[11_000:]).replace("ab", "x")
    with patch.object(alignment, "_matches", wraps=alignment._matches) as matches:
        found = alignment.align(truth, output)
    assert found.errors == alignment.distance(truth, output, at_most=len(truth))
    assert max(len(call.args[0]) for call in matches.call_args_list) < len(truth) / 2


def test_long_texts_are_refused_only_past_the_limit_on_errors(monkeypatch):
    monkeypatch.setattr(alignment, "MAX_LENGTH_TIMES_ERRORS", 600 * 100)
    truth = "".join(random.Random(0).choices("abcdefgh", k=600))
    for output in (truth[:500] + "x" * 100, "x" * 100 + truth, ""):
        assert measured(truth, output).counts.char_errors == plain_distance(truth, output)
    with pytest.raises(InputError, match=r"more than 100 places.*split them by page"):
        measured(truth, truth[:499] + "x" * 101)


@given(texts, texts)
def test_the_differences_are_a_cheapest_way_to_the_output(truth, output):
    marked = sum(
        max(len(aksharas(truth[a:b])), len(aksharas(output[c:d])))
        for a, b, c, d in measured(truth, output).differences
    )
    assert marked == plain_distance(aksharas(truth), aksharas(output))


@given(texts, texts)
def test_rows_hold_both_texts_whole_and_cut_no_akshara(truth, output):
    rows = side_by_side(truth, output, measured(truth, output).differences)
    spans = [span for row in rows for span in row.spans]
    for text, parts in (truth, [s.truth for s in spans]), (output, [s.output for s in spans]):
        assert "".join(parts) == on_one_line(text)
        assert set(accumulate(map(len, parts))) <= {0, *accumulate(map(len, aksharas(text)))}
