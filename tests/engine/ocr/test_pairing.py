import pytest

from engine.ocr import text
from engine.ocr.pairing import pair_pages
from engine.ocr.scoring import Problem, Reading
from engine.ocr.text import TranscriptPage
from engine.ocr.timings import seconds_by_page


def file(path, *texts):
    return Reading(path, [TranscriptPage(each) for each in texts or ["words"]])


def outcomes(truths, outputs):
    return {
        pair.name: pair.fault.problem if pair.fault else pair.output.text
        for pair in pair_pages(truths, outputs)
    }


GOOD, BAD = file("a.txt"), Reading("a.xml", error="This XML is broken.")
PAGES = [file("10.txt"), file("2.txt")]


@pytest.mark.parametrize(
    ("outputs", "problem"),
    [
        ([], Problem.MISSING_OUTPUT),
        ([BAD], Problem.UNREADABLE_OUTPUT),
        ([GOOD, BAD], Problem.AMBIGUOUS_OUTPUT),
        ([GOOD, GOOD], Problem.AMBIGUOUS_OUTPUT),
    ],
)
def test_an_unusable_output_is_all_wrong(outputs, problem):
    [pair] = pair_pages([GOOD], outputs)
    assert (pair.truth.text, pair.output.text, pair.fault.problem) == ("words", "", problem)


@pytest.mark.parametrize(
    ("truths", "problem"),
    [([BAD], Problem.UNREADABLE_TRUTH), ([GOOD, GOOD], Problem.AMBIGUOUS_TRUTH)],
)
def test_an_unusable_truth_is_left_out(truths, problem):
    [pair] = pair_pages(truths, [GOOD])
    assert (pair.truth, pair.fault.problem) == (None, problem)


def test_an_empty_output_is_no_fault():
    assert outcomes([GOOD], [file("a.txt", "")]) == {"a": ""}


def test_an_output_with_its_truths_name_is_compared_whole():
    assert outcomes([GOOD], [file("a.pdf", "x", "y")]) == {"a": "x\ny"}


@pytest.mark.parametrize("name", ["book.pdf", "2.pdf"])
def test_the_only_output_is_shared_among_the_pages_in_natural_order(name):
    assert outcomes(PAGES, [file(name, "x", "y")]) == {"2": "x", "10": "y"}


def test_volumes_find_their_pages_by_folder_or_by_the_start_of_the_name():
    truths = [file(f"{name}.txt") for name in ("i/1", "i/2", "v1_1", "v1_2", "v10_1", "z")]
    found = outcomes(
        truths, [file("I.pdf", "a", "b"), file("v1.tsv", "c", "d"), file("z.txt", "e")]
    )
    expected = {"i/1": "a", "i/2": "b", "v1_1": "c", "v1_2": "d", "z": "e"}
    assert found == expected | {"v10_1": Problem.MISSING_OUTPUT}


def test_pages_are_not_guessed_when_the_counts_disagree():
    pairs = pair_pages(PAGES, [file("book.pdf", "x", "y", "z")])
    assert [pair.fault.problem for pair in pairs] == 2 * [Problem.AMBIGUOUS_OUTPUT]
    assert "has 3 pages and its ground truth has 2" in pairs[0].fault.reason


def test_an_unreadable_truth_keeps_its_place_in_a_volume():
    found = outcomes([BAD, file("b.txt")], [file("book.pdf", "x", "y")])
    assert found == {"a": Problem.UNREADABLE_TRUTH, "b": "y"}


def test_an_unreadable_volume_is_blamed_for_its_pages():
    found = outcomes(PAGES, [Reading("book.pdf", error="Cut short.")])
    assert list(found.values()) == 2 * [Problem.UNREADABLE_OUTPUT]


def test_a_volume_too_long_to_compare_whole_can_be_compared_by_page(monkeypatch):
    monkeypatch.setattr(text, "MAX_CODE_POINTS", 6)
    volume = file("a.pdf", "four", "five")
    assert "Split it by page" in pair_pages([GOOD], [volume])[0].fault.reason
    assert outcomes(PAGES, [volume]) == {"2": "four", "10": "five"}


def test_a_volumes_time_is_shared_among_its_pages():
    pairs = pair_pages(PAGES, [file("book.pdf", "x", "y")])
    assert seconds_by_page({"book.pdf": 3, "other": 1}, pairs) == ({"2": 1.5, "10": 1.5}, ["other"])
