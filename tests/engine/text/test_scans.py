"""Scans are read in their own language and the right way up, and no more often than need be."""

import json

import numpy as np
import pytest
from PIL import Image

from engine.cli.fields.record import _genre_and_record
from engine.records.suggestion import LIKELY, SEPARATOR
from engine.text.documents import open_text
from engine.text.tesseract import Orientation, Tesseract
from tests.support import CASES

REPORTED = CASES / "reported"
GERMAN = REPORTED / "scan-languages/german.png"
EXPECTED = {
    f"{case.parent.name}/{name}": fields
    for case in sorted(REPORTED.glob("scan-*/expected.json"))
    for name, fields in json.loads(case.read_bytes())["expected"].items()
}


def record_of(path, language=""):
    return _genre_and_record(path, None, None, language)[1]


@pytest.fixture
def german_head(tmp_path):
    """The title and the first lines, which are read in a third of the time."""
    with Image.open(GERMAN) as page:
        page.crop((0, 0, page.width, page.height // 2)).save(tmp_path / "german.png")
    return tmp_path / "german.png"


@pytest.mark.parametrize("name", EXPECTED)
def test_each_reported_scan_gets_its_record(name, install):
    install("eng", "deu", "fra", "hin")
    values = record_of(REPORTED / name).values
    for field, expected in EXPECTED[name].items():
        assert values[field].text == (SEPARATOR.join(expected) if field == "authors" else expected)
    # Its box is where the page shows the title, however that is turned.
    if name.endswith(".png"):
        with Image.open(REPORTED / name) as page:
            corners = np.multiply(values["title"].boxes[0], page.size * 2)
            assert np.mean(np.asarray(page.convert("L").crop(tuple(corners))) < 128) > 0.08


def test_genre_and_record_in_a_set_language_cost_one_reading(german_head, install, readings):
    install("eng", "deu")
    assert "Größe" in record_of(german_head, "deu").values["title"].text
    assert readings == ["deu"]


def test_a_missing_language_is_named_and_its_title_awaits_review(install):
    install("eng")
    record = record_of(GERMAN.with_name("french.png"))
    assert "lacks French" in record.note
    assert "install tesseract-ocr-fra" in record.note
    assert record.values["title"].confidence <= LIKELY


def test_a_missing_script_is_named_and_never_read_as_english(install):
    install("eng")
    with open_text([REPORTED / "scan-languages/hindi.png"]) as text:
        assert text[0].layer.is_empty
        assert "install tesseract-ocr-hin" in text.trouble([0])


def test_marbled_paper_waits_for_no_script(tmp_path, install, monkeypatch):
    install("eng")
    Image.linear_gradient("L").save(tmp_path / "endpaper.png")
    # What Tesseract says of the endpapers of a book of 1712.
    said = Orientation(180, turn_confidence=0.45, script="Arabic", script_confidence=6.67)
    monkeypatch.setattr(Tesseract, "orientation", lambda *_: said)
    with open_text([tmp_path / "endpaper.png"]) as text:
        assert (text[0].needs_ocr, text[0].missing_language) == (False, "")


def test_a_set_language_that_is_missing_is_not_replaced_by_another(install, readings):
    install("eng")
    with open_text([GERMAN], "eng+deu") as text:
        assert (text[0].missing_language, readings) == ("deu", [])


def test_a_blank_page_costs_no_reading(tmp_path, install, readings):
    install("eng")
    Image.new("L", (600, 900), 240).save(tmp_path / "blank.png")
    with open_text([tmp_path / "blank.png"]) as text:
        assert (text[0].needs_ocr, text.trouble([0]), readings) == (False, "", [])


def test_a_title_page_waits_for_the_missing_language_of_the_other_pages(tmp_path, install):
    install("eng")
    french = GERMAN.with_name("french.png")
    with Image.open(french) as page:
        page.crop((0, 0, page.width, page.height // 6)).save(tmp_path / "title.png")
    with open_text([tmp_path / "title.png"]) as alone:
        assert (alone[0].layer.is_empty, alone[0].missing_language) == (False, "")
    with open_text([tmp_path / "title.png", french]) as text:
        assert text[0].missing_language == "fra"
