import shutil

import pytest

from engine.errors import InputError
from engine.geometry import Box
from engine.pages.labels import LabelledPage, measure_labelled_page, read_labelled_pages
from tests.support import AWKWARD


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "images").mkdir()
    shutil.copy(AWKWARD / "clean.png", tmp_path / "images" / "a.png")
    shutil.copy(AWKWARD / "clean.pdf", tmp_path / "b.pdf")
    return tmp_path


def read(folder, text):
    (folder / "labels.csv").write_text(text)
    return read_labelled_pages(folder)


def test_labels_are_read_as_people_type_them(folder):
    assert read(folder, "File name;Page;Group;Footnotes\na.png;;Reid;Yes\nb.pdf;3;;FALSE\n") == [
        LabelledPage(folder / "images" / "a.png", None, "Reid", footnote=True),
        LabelledPage(folder / "b.pdf", 3, str(folder / "b.pdf"), footnote=False),
    ]


def test_a_pages_footnote_boxes_are_joined(folder):
    (folder / "regions.csv").write_text(
        "file,kind,x0,y0,x1,y1\na.png,footnote,0.1,0.7,0.5,0.8\n"
        "a.png,footnote,0.2,0.8,0.9,0.9\na.png,table,0,0,1,0.5\n"
    )
    [page] = read(folder, "file,footnote\na.png,1\n")
    assert page.box == Box(0.1, 0.7, 0.9, 0.9)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a.png,,maybe", "labels.csv: Line 2: “footnote” must be 1 or 0"),
        ("a.png,,", "must be 1 or 0"),
        ("c.png,,1", "no file “c.png”"),
        ("b.pdf,0,1", "numbered from 1"),
        ("a.png,,1\na.png,,0", "Line 3: “a.png” is labelled differently"),
    ],
)
def test_faulty_row_is_refused_by_its_line(folder, rows, message):
    with pytest.raises(InputError, match=message):
        read(folder, f"file,page,footnote\n{rows}\n")


@pytest.mark.parametrize(
    ("row", "message"),
    [("a.png,note,0,0,1,1", "footnote or table"), ("a.png,footnote,40,900,600,990", "fractions")],
)
def test_faulty_region_is_refused(folder, row, message):
    (folder / "regions.csv").write_text(f"file,kind,x0,y0,x1,y1\n{row}\n")
    with pytest.raises(InputError, match=message):
        read(folder, "file,footnote\na.png,1\n")


def test_folder_without_labels_is_refused(folder):
    with pytest.raises(InputError, match=r"has no labels\.csv"):
        read_labelled_pages(folder)


@pytest.mark.parametrize(("number", "message"), [(None, "several pages"), (4, "no page 4")])
def test_label_must_name_a_page_that_a_long_file_has(folder, number, message):
    with pytest.raises(InputError, match=message):
        measure_labelled_page(LabelledPage(folder / "b.pdf", number, "book", footnote=True))
