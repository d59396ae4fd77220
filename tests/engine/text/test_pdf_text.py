"""A PDF's text comes out as it is printed."""

import json

import pymupdf
import pytest

from engine.reading.documents import open_file
from engine.text.formats import glyphs
from engine.text.formats.pdf import read_page
from engine.text.layer import Gap, Source
from tests.support import AWKWARD, CASES

PROSE = "The harbour master kept the tide tables of each quay in a ledger of its own. " * 4


def first_layer(path):
    with open_file(path) as pdf:
        return read_page(pdf, 0)


@pytest.mark.parametrize(
    "name", ["search-arabic-lam-alef/arabic.pdf", "search-tex-accents/tex.pdf"]
)
def test_each_reported_word_is_in_the_text_and_has_a_box(name):
    path = CASES / "reported" / name
    layer = first_layer(path)
    placed = [word.text.strip(".,") for line in layer.lines for word in line.words if word.box]
    for word in json.loads(path.with_name("expected.json").read_bytes())["expected"]:
        assert word in layer.text
        assert word in placed


def mended(characters, lefts=None):
    """Each glyph is five points wide."""
    places = zip(characters, lefts or range(0, 5 * len(characters), 5), strict=True)
    drawn = [{"c": one, "bbox": (left, 0, left + 5, 10)} for one, left in places]
    line = {"dir": (1, 0), "spans": [{"chars": drawn}]}
    assert glyphs.may_need_mending(characters)
    glyphs.mend(line)
    return "".join(span["text"] for span in line["spans"])


@pytest.mark.parametrize(
    ("drawn", "printed"),
    [("इतिहाास", "इतिहास"), ("गाहोंों का", "गाहों का"), ("उत्तरी ममता", "उत्तरी ममता")],
)
def test_a_doubled_devanagari_mark_counts_once_and_a_doubled_letter_twice(drawn, printed):
    assert mended(drawn) == printed


def test_arabic_words_drawn_from_the_left_are_read_from_the_right():
    assert mended("بحر 12 في", [10, 5, 0, 15, 20, 25, 30, 40, 35]) == "في 12 بحر"


def test_an_accent_joins_the_letter_under_it_and_an_apostrophe_stays():
    assert (
        mended("J¨org Mart´ın", [0, 5, 5, 10, 15, 20, 25, 30, 35, 40, 45, 45, 50]) == "Jörg Martín"
    )
    assert mended("l´eau") == "l´eau"


@pytest.mark.parametrize(
    ("text", "is_hidden", "source", "gap"),
    [
        ("", False, Source.PDF, Gap.NO_TEXT),
        ("Digitised by the library", False, Source.PDF, Gap.UNCOVERED),
        ("xqz vvk jjw qqp " * 20, True, Source.PDF_OCR, Gap.GARBLED),
        (PROSE * 6, True, Source.PDF_OCR, Gap.NONE),
    ],
    ids=["bare", "stamped", "garbled", "read before"],
)
def test_what_lies_over_a_scan_is_told_apart(tmp_path, text, is_hidden, source, gap):
    with pymupdf.open(AWKWARD / "scan-without-text.pdf") as scan:
        scan[0].insert_textbox((20, 20, *scan[0].rect.br), text, render_mode=3 * is_hidden)
        scan.save(tmp_path / "scan.pdf")
    layer = first_layer(tmp_path / "scan.pdf")
    assert (layer.source, layer.gap) == (source, gap)


def test_type_that_claims_next_to_no_size_is_left_to_ocr(tmp_path):
    with pymupdf.open() as document:
        document.new_page().insert_text((72, 72), PROSE, fontsize=0.12)
        document.save(tmp_path / "bitmap.pdf")
    assert first_layer(tmp_path / "bitmap.pdf").gap == Gap.GARBLED
