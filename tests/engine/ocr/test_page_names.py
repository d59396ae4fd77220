import pytest

from engine.ocr.page_names import match_to_pages, pair_by_name


def outputs_by_page(truths, outputs):
    return {pair.name: pair.outputs for pair in pair_by_name(truths, outputs).pairs}


@pytest.mark.parametrize(
    ("truth", "output"),
    [
        ("a.gt.txt", "a.txt"),
        ("a.GT.TXT", "A.hocr"),
        ("a.txt", "a.png.txt"),
        ("a.page.xml", "a.alto.xml"),
        ("a", "a.txt"),
        ("é.txt", "E\u0301.txt"),
        ("set/truth/a.txt", "abbyy/a.txt"),
        ("page.txt", "page.gt.txt"),
    ],
)
def test_names_pair_whatever_their_case_extension_and_wrapping(truth, output):
    assert list(outputs_by_page([truth], [output]).values()) == [[output]]


def test_numbers_after_a_dot_are_part_of_the_name():
    pages = outputs_by_page(["v.10.txt", "v.2.txt", "v.003"], ["v.2.txt", "v.003.txt"])
    assert list(pages.items()) == [("v.2", ["v.2.txt"]), ("v.003", ["v.003.txt"]), ("v.10", [])]


def test_folders_tell_equal_names_apart():
    pages = outputs_by_page(["gt/i/1.txt", "gt/ii/1.txt"], ["ocr/ii/1.txt", "ocr/i/1.txt"])
    assert pages == {"i/1": ["ocr/i/1.txt"], "ii/1": ["ocr/ii/1.txt"]}


def test_the_only_volume_recognised_is_not_taken_for_wrapping():
    pages = outputs_by_page(["gt/i/1.txt", "gt/ii/1.txt"], ["ocr/ii/1.txt"])
    assert pages == {"i/1": [], "ii/1": ["ocr/ii/1.txt"]}


def test_unique_names_pair_across_different_folders():
    pages = outputs_by_page(["i/a.txt", "ii/b.txt"], ["a.txt", "b.txt"])
    assert pages == {"i/a": ["a.txt"], "ii/b": ["b.txt"]}


def test_an_output_that_could_be_either_page_is_given_to_neither():
    pairing = pair_by_name(["i/1.txt", "ii/1.txt"], ["1.txt"])
    assert [pair.outputs for pair in pairing.pairs] == [[], []]
    assert pairing.outputs_without_truth == ["1.txt"]


def test_two_engines_in_one_upload_are_ambiguous():
    assert outputs_by_page(["a.txt"], ["x/a.txt", "y/a.txt"]) == {"a": ["x/a.txt", "y/a.txt"]}


def test_with_no_truth_every_output_is_listed():
    assert pair_by_name([], ["a.txt"]).outputs_without_truth == ["a.txt"]


def test_a_table_may_name_pages_with_or_without_extension_and_folder():
    rows = {"A.tif": 1, "plate.iv": 2, "scans/c": 3, "d": 4}
    pages = ["a", "plate.iv", "plate", "c"]
    assert match_to_pages(rows, pages) == ({"a": 1, "plate.iv": 2, "c": 3}, ["d"])


def test_two_rows_for_one_page_are_both_left_over():
    assert match_to_pages({"a.png": 1, "a.tif": 2}, ["a"]) == ({}, ["a.png", "a.tif"])


def test_a_number_that_lost_its_zeros_in_a_spreadsheet_finds_its_one_page():
    rows = {"gt/0": "a", "gt/12": "b", "gt/3": "c", "gt/4": "d"}
    found = match_to_pages(rows, ["000", "012", "03", "003", "4", "04"])
    assert found == ({"000": "a", "012": "b", "4": "d"}, ["gt/3"])
