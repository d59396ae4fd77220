import shutil

import pymupdf
import pytest

from engine.errors import InputError
from engine.records.suggest import suggest_record
from engine.records.suggestion import FIELD_LABELS
from engine.text.documents import open_text
from tests import generated
from tests.support import json_lines, pressmark, require

TITLE = "Tide Tables of the Northern Harbours"
PROSE = (
    "The harbour master kept the tide tables of each quay in a ledger of its own, and this study "
    "compares those ledgers with the records that were made by the pilots over forty years. "
)
THESIS = [
    (90, 20, TITLE),
    (150, 12, "by"),
    (180, 14, "Mara Okonkwo"),
    (230, 11, "B.Sc., Eastmere University, 1991"),
    (300, 11, "A thesis submitted in partial fulfilment of the requirements for the degree of"),
    (320, 11, "Doctor of Philosophy"),
    (400, 12, "University of Westhaven"),
    (430, 12, "June 1998"),
    (520, 11, "Supervisor: Henrik Lindqvist"),
]


def write(path, *pages):
    """Each page is a list of centred texts, with their top and their size in points."""
    with pymupdf.open() as document:
        for texts in pages:
            page = document.new_page()
            for top, size, text in texts:
                page.insert_textbox((60, top, 535, 800), text, fontsize=size, align=1)
        document.save(path)
    return path


def record_of(path, genre, model_path=None):
    with open_text([path]) as text:
        return suggest_record(text, genre, model_path)


def texts(record):
    return {field: value.text for field, value in record.values.items()}


@pytest.fixture
def thesis(tmp_path):
    abstract = [(80, 14, "Abstract"), (110, 11, PROSE * 2), (220, 11, "Keywords: tides; pilots.")]
    return write(tmp_path / "thesis.pdf", THESIS, abstract)


@pytest.fixture
def scan(thesis, tmp_path):
    with pymupdf.open(thesis) as document:
        document[0].get_pixmap(dpi=120, colorspace="gray").save(tmp_path / "scan.png")
    return tmp_path / "scan.png"


def test_a_thesis_gets_its_whole_record_and_not_its_supervisor_or_earlier_degree(thesis):
    record = record_of(thesis, "thesis")
    assert texts(record) == {
        "title": TITLE,
        "authors": "Mara Okonkwo",
        "organisation": "University of Westhaven",
        "year": "1998",
        "date": "1998-06",
        "language": "en",
        "institution": "University of Westhaven",
        "degree": "Doctor of Philosophy",
        "keywords": "tides | pilots",
        "abstract": (PROSE * 2).strip(),
    }
    assert list(record.values) == [field for field in FIELD_LABELS if field in record.values]
    assert record.note == ""


def test_a_plain_title_page_needs_no_review_whatever_its_genre_is_taken_for(thesis):
    right, wrong = (record_of(thesis, genre) for genre in ("thesis", "slides"))
    assert not {"title", "authors", "year"} & set(right.doubtful_fields)
    assert all(right.values[field] == wrong.values[field] for field in ("title", "authors", "year"))


def test_a_page_that_lies_on_its_side_is_read_and_its_boxes_stay_where_it_shows_them(thesis):
    with pymupdf.open(thesis) as document:
        document[0].set_rotation(90)
        document.saveIncr()
    title = record_of(thesis, None).values["title"]
    assert title.text == TITLE
    assert title.boxes[0].x0 > 0.8


def test_each_value_points_at_where_it_is_printed(thesis):
    values = record_of(thesis, "thesis").values
    del values["language"], values["date"]
    with pymupdf.open(thesis) as document:
        for value in values.values():
            page, (x0, y0, x1, y1) = document[value.page - 1], value.boxes[0]
            width, height = page.rect.br
            printed = page.get_textbox((x0 * width, y0 * height, x1 * width, y1 * height))
            assert value.text.split()[0] in printed


def test_the_authors_of_an_article_are_parted(tmp_path):
    path = tmp_path / "article.pdf"
    path.write_bytes(generated.title_page(TITLE, "Ines K. Varga, Tomas de Wit and Li Na"))
    found = texts(record_of(path, "scientific-article"))
    assert (found["title"], found["authors"]) == (TITLE, "Ines K. Varga | Tomas de Wit | Li Na")


def test_the_title_page_is_found_behind_a_blank_leaf_and_a_cover_sheet(tmp_path):
    cover = [(60, 16, "Westhaven University Library"), (700, 9, "Downloaded from www.example.org")]
    path = write(tmp_path / "covered.pdf", [], cover, THESIS)
    title = record_of(path, "thesis").values["title"]
    assert (title.text, title.page) == (TITLE, 3)


def test_those_present_at_a_meeting_are_not_its_authors(tmp_path):
    page = [
        (60, 18, "Harbour Board Minutes"),
        (130, 11, "Present:"),
        (150, 11, "Ines Varga, Li Na"),
    ]
    path = write(tmp_path / "minutes.pdf", [*page, (200, 11, PROSE * 4)])
    found = texts(record_of(path, "minutes"))
    assert found["title"] == "Harbour Board Minutes"
    assert "authors" not in found


def test_a_page_of_plain_prose_gets_no_title(tmp_path):
    path = tmp_path / "prose.pdf"
    path.write_bytes(generated.pdf(PROSE * 12))
    assert texts(record_of(path, None)) == {"language": "en"}


def test_a_blank_document_gets_nothing_and_says_so(tmp_path):
    record = record_of(write(tmp_path / "blank.pdf", []), None)
    assert (record.values, record.note) == ({}, "No text could be read.")


def test_a_scan_is_read_by_tesseract(scan):
    require(shutil.which("tesseract"), "Tesseract")
    record = record_of(scan, "thesis")
    assert (texts(record)["title"], texts(record)["authors"]) == (TITLE, "Mara Okonkwo")
    assert "OCR" in record.note


def test_without_tesseract_a_scan_says_what_is_missing(scan, monkeypatch):
    monkeypatch.setattr("engine.text.tesseract.PROGRAM", "no-such-program")
    record = record_of(scan, "thesis")
    assert record.values == {}
    assert "Tesseract is not installed" in record.note


def test_a_file_that_is_no_model_is_refused(thesis):
    with pytest.raises(InputError, match="not a Pressmark model"):
        record_of(thesis, None, model_path=thesis)


def test_the_command_gives_a_line_for_each_file_and_a_bad_one_fails_alone(thesis):
    thesis.with_name("empty.pdf").touch()
    completed = pressmark("fields", "record", thesis.parent, "--json", "--jobs", 1)
    failed, found = json_lines(completed)
    assert completed.returncode == 1
    assert set(failed) == {"file", "error"}
    assert (found["title"], found["authors"]) == (TITLE, ["Mara Okonkwo"])
    assert (found["genre"], found["keywords"]) == ("thesis", ["tides", "pilots"])
    assert (found["subtitle"], found["publisher"]) == ("", "")
    assert (found["needs_review"], "organisation" in found["doubtful"]) == (True, True)
    assert found["evidence"]["abstract"]["page"] == 2


@pytest.mark.parametrize(
    ("line", "year"), [("Harbour Strategy 2020-2090", "2020"), ("Leith, 12.03.78", "1978")]
)
def test_a_year_is_never_still_to_come_and_an_unclear_one_awaits_review(line, year, tmp_path):
    path = write(tmp_path / "a.pdf", [(90, 20, TITLE), (130, 14, line), (300, 11, PROSE * 3)])
    found = record_of(path, None).values.get("year")
    assert not found or (found.text, found.confidence < 0.8) == (year, True)


def test_a_title_does_not_take_in_the_label_under_it(tmp_path):
    title = "Minutes of the meeting of the Harbour Committee"
    (tmp_path / "a.pdf").write_bytes(generated.pdf(f"{title}\nPresent: the chair, the secretary."))
    assert texts(record_of(tmp_path / "a.pdf", "minutes"))["title"] == title
