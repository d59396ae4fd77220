import pytest

from engine.errors import InputError
from engine.ocr.name_tables import read_names
from engine.ocr.pairing import pair_run
from engine.ocr.scoring import Reading
from engine.ocr.text import TranscriptPage


def paired(truths, outputs, *tables):
    """Each table is its path and its rows."""
    sides = ([Reading(path, [TranscriptPage("x")]) for path in side] for side in (truths, outputs))
    read = [read_names(f"Page;OCR file\n{rows}".encode(), path=path) for path, rows in tables]
    pages, notes = pair_run(*sides, read)
    return {page.name: page.output_path for page in pages if page.truth_path}, " ".join(notes)


@pytest.mark.parametrize(
    "row", ["0012;x.xml", "12;X", "0012.tif;out/x.xml", r"gt/0012.gt.txt;C:\jobs\out\x.xml"]
)
def test_a_row_names_files_as_people_write_them(row):
    pages, _ = paired(["gt/0012.gt.txt"], ["out/x.xml", "out/y.xml"], ("names.csv", row))
    assert pages == {"0012": "out/x.xml"}


def test_a_no_break_space_is_a_space():
    assert paired(["a 1.txt"], ["x.txt"], ("names.csv", "a\xa01;x"))[0] == {"a 1": "x.txt"}


def test_the_table_outranks_names_and_leaves_other_files_to_them():
    files = ["1.txt", "2.txt", "3.txt", "4.txt"]
    pages, _ = paired(files, files, ("names.csv", "1;2\n3;lost"))
    assert pages == {"1": "2.txt", "2": "", "3": "", "4": "4.txt"}


def test_rows_that_pair_nothing_are_listed_with_their_reasons():
    rows = "a;x.txt\nq;y\nb;\nb;x\nc;z\nd;z"
    pages, notes = paired(
        ["a.txt", "b.txt", "c.txt", "d.txt"], ["x.txt", "x.xml", "y.txt", "z.txt"], ("t.csv", rows)
    )
    assert pages == {"a": "x.txt", "b": "", "c": "", "d": ""}
    assert notes == (
        "t.csv: Rows that pair two files: 1 of 6. Not used: "
        "line 3 (no ground truth is called “q”), line 4 (it names no output), "
        "line 5 (“x” fits 2 files of the output), line 6 (“z” is given to several pages), "
        "line 7 (“z” is given to several pages)."
    )


def test_a_volumes_rows_never_name_another_volumes_pages():
    truths, outputs = ["i/1.txt", "ii/1.txt"], ["i/x.txt", "ii/x.txt"]
    tables = [("i/names.csv", "1;x"), ("names.csv", "iii/1;ii/x")]
    assert paired(truths, outputs, *tables)[0] == {"i/1": "i/x.txt", "ii/1": ""}


def test_a_table_for_other_files_changes_nothing():
    assert paired(["a.txt"], ["a.txt"], ("names.csv", "a;x"))[0] == {"a": "a.txt"}


def test_a_table_with_its_columns_swapped_is_named_in_the_refusal():
    with pytest.raises(InputError, match=r"Nothing was scored.*no ground truth is called “x”"):
        paired(["a.txt"], ["x.txt"], ("names.csv", "x;a"))
