import shutil

import pymupdf
import pytest

from engine.errors import InputError
from engine.geometry import Box
from engine.pages.examples import by_page, measure_labelled_page
from engine.pages.findings import Kind
from engine.pages.labels import LabelledPage, read_label_rows, read_labelled_pages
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
    text = "File name;Page;Group;Footnotes;Tables\na.png;;Reid;Yes;0\nb.pdf;3;;FALSE;\nb.pdf;1;;;\n"
    image, pdf = folder / "images" / "a.png", folder / "b.pdf"
    assert read(folder, text) == [
        LabelledPage(image, None, "Reid", {Kind.FOOTNOTE: None, Kind.TABLE: []}, folder.name),
        LabelledPage(pdf, 3, str(pdf), {Kind.FOOTNOTE: []}, folder.name),
    ]


def test_rows_of_boxes_are_gathered_by_page_and_speak_only_of_their_kind():
    rows = "a,2,Table,0,0,1,0.5\na,3,footnote,,,,\na,2,table,0,0.6,1,1\na,2,table,0,0.6,1,1\n"
    second, third = read_label_rows(f"file,page,kind,x0,y0,x1,y1\n{rows}".encode())
    assert second.label == {Kind.TABLE: [Box(0, 0, 1, 0.5), Box(0, 0.6, 1, 1)]}
    assert (third.line, third.page, third.label) == (3, 3, {Kind.FOOTNOTE: None})


def test_labels_kept_apart_from_their_files_take_the_books_that_lie_with_those(folder):
    (folder / "labels.csv").write_text("file,book\na.png,Reid\n")
    (apart := folder / "apart").mkdir()
    (apart / "labels.csv").write_text("file,illustration\nimages/a.png,1\n")
    [page] = read_labelled_pages(apart, elsewhere=folder)
    assert (page.book, page.label) == ("Reid", {Kind.ILLUSTRATION: None})


def test_boxes_and_books_come_from_the_tables_beside_the_labels(folder):
    (folder / "labels.csv").write_text("file,genre,group\nb.pdf,thesis,Leiden\n")
    (folder / "page-labels.csv").write_text("file,page,table\nb.pdf,2,1\n")
    (folder / "page-regions.csv").write_text("file,page,kind,x0,y0,x1,y1\nb.pdf,2,table,0,0,1,1\n")
    [page] = read_labelled_pages(folder / "page-labels.csv")
    assert (page.book, page.label) == ("Leiden", {Kind.TABLE: [Box(0, 0, 1, 1)]})


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a.png,,maybe", "labels.csv: Line 2: “footnote” must be 1 or 0"),
        ("a.png,,", "No row of this table has a label"),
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
    [
        ("a.png,note,0,0,1,1", "footnote or table"),
        ("a.png,footnote,40,900,600,990", "fractions"),
        ("a.png,footnote,0.1,0.8,0.8,0.1", "more than"),
        ("a.png,table,0,0,1,1", "no such region"),
    ],
)
def test_faulty_region_is_refused(folder, row, message):
    (folder / "regions.csv").write_text(f"file,kind,x0,y0,x1,y1\n{row}\n")
    with pytest.raises(InputError, match=message):
        read(folder, "file,footnote,table\na.png,1,0\n")


def test_folder_without_labels_is_refused(folder):
    with pytest.raises(InputError, match=r"has no labels\.csv"):
        read_labelled_pages(folder)


@pytest.mark.parametrize(("number", "message"), [(None, "several pages"), (4, "no page 4")])
def test_label_must_name_a_page_that_a_long_file_has(folder, number, message):
    with pytest.raises(InputError, match=message):
        measure_labelled_page([LabelledPage(folder / "b.pdf", number, "book", {})])


def test_a_page_of_prose_is_learned_from_but_scored_as_ruled_out(tmp_path):
    with pymupdf.open() as pdf:
        pdf.new_page().insert_text((72, 200), "The pilots took their complaint to court.\n" * 9)
        pdf.save(path := tmp_path / "prose.pdf")
    (page,) = measure_labelled_page([LabelledPage(path, 1, "book", {Kind.TABLE: []})])
    assert (list(page.measures), page.sought) == ([Kind.TABLE], {})


def test_a_page_that_two_tables_label_is_read_once_for_both(folder):
    notes = LabelledPage(folder / "images/a.png", None, "book", {Kind.FOOTNOTE: []})
    other = LabelledPage(folder / "b.pdf", 1, "book", {Kind.FOOTNOTE: []})
    pictures = LabelledPage(folder / "images/../images/a.png", 1, "book", {Kind.ILLUSTRATION: []})
    assert by_page([notes, other, pictures]) == [[notes, pictures], [other]]
    measured = measure_labelled_page([notes, pictures])
    assert [(one.page, *one.measures) for one in measured] == [
        (notes, Kind.FOOTNOTE),
        (pictures, Kind.ILLUSTRATION),
    ]
