"""Whatever a file holds, our readers give text that can be stored, or a refusal."""

import io
import json
import zipfile
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import InputError
from engine.export import csv_chunks, xlsx_chunks
from engine.ocr.conditions import read_conditions
from engine.ocr.foldings import read_folding_table
from engine.ocr.text import read_text
from engine.ocr.timings import read_timings
from engine.packages.intake import examine
from engine.pages.labels import read_label_rows
from engine.pages.page_xml import read_regions
from engine.reading.names import clean_path
from engine.reading.tables import read_table
from engine.reading.text import UNSTORABLE
from engine.text.fragments import read_fragments
from tests.generated import image, pdf, zip_of
from tests.support import CASES

fuzz = settings(max_examples=settings().max_examples // 3)

# What turns a number, a cell or a tag into something that a reader does not expect.
AWKWARD = st.sampled_from(
    [
        *(b"", b"0", b"-1", b"1e999", b"nan", b"9" * 5000, "²".encode(), "٣".encode()),
        *(b"\0", b"\xff", b"\xef\xbb\xbf", b"\xff\xfe", b"\r", b"\n", b"\f", b"\t", b" "),
        *(b'"', b",", b";", b"<", b"/>", b"&#0;", b"&a;", b"{", b"}", b"[", b"null", b"\\"),
        *(b"\\ud800", b"\\u-1 ", b"\\'zz", b"\\bin9 ", b"\\ansicpg1 "),
    ]
)


@st.composite
def damaged(draw, whole):
    """A good file with a few stretches replaced, and perhaps cut short."""
    data = bytearray(whole)
    chance = draw(st.randoms(use_true_random=True))
    for _ in range(draw(st.integers(1, 3))):
        start = chance.randrange(len(data) + 1)
        patch = draw(AWKWARD | st.binary(max_size=4))
        data[start : start + chance.choice([0, 1, 4, len(patch), len(patch)])] = patch
    return bytes(data[: chance.randrange(len(data) + 1)] if chance.random() < 0.1 else data)


def damaged_inside(package, part):
    with zipfile.ZipFile(io.BytesIO(package)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    return damaged(parts[part]).map(lambda content: zip_of(parts | {part: content}))


def check_storable(value):
    """No NUL, half a surrogate pair, infinity or NaN, anywhere in it."""
    if isinstance(value, str):
        assert not UNSTORABLE.search(value)
    elif isinstance(value, float):
        json.dumps(value, allow_nan=False)
    elif isinstance(value, dict):
        check_storable(list(value.items()))
    elif isinstance(value, list | tuple):
        for part in value:
            check_storable(part)
    elif is_dataclass(value):
        check_storable([getattr(value, field.name) for field in fields(value)])


def case(name):
    return (CASES / "ocr" / name).read_bytes()


LAYOUT = b"""<PcGts><Page imageFilename="a.png" imageWidth="90" imageHeight="60">
<TextRegion id="a" type="footnote"><Coords points="1,1 9,1 9,9"/>
<TextLine><Coords points="1,1 9,9"/><TextEquiv index="1"><Unicode>Ibid.</Unicode></TextEquiv>
</TextLine></TextRegion><TableRegion><Coords points="2,2 8,8"/></TableRegion></Page></PcGts>"""
FINEREADER = b"""<document><page width="9" height="9"><block l="1" t="1" r="5" b="5"><line>
<formatting><charParams>a</charParams></formatting></line></block></page></document>"""
RTF = rb"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0\fcharset0 A;}}\f0 a\'e9\u2325?{\footnote b}\page c}"
DOCX = zip_of({"word/document.xml": '<d><p><r><t>a</t><br type="page"/><tab/></r></p></d>'})
ODT = zip_of(
    {"content.xml": "<d><body><text><p>a<s/><note-body>b</note-body></p></text></body></d>"}
)
WORKBOOK = b"".join(xlsx_chunks(["file", "year"], [["a.pdf", 1902], ["b.pdf", 0.5]]))
FRAGMENTS = b"document,text,label,group,page,x0,y0,x1,y1\na,Tides,title,g,1,0.1,0.1,0.5,0.2\n"
JSON_LINES = b'{"document": "a", "text": "Tides", "label": "title", "box": [0, 0, 1, 1], "page": 1}'
read_files = partial(read_table, required=["file"])

# Each reader, with a file that it reads, and the part to damage if that is a package.
SAMPLES = {
    "plain text": (read_text, case("devanagari-conjunct/truth.txt")),
    "UTF-16": (read_text, "The tide\fcame in".encode("utf-16")),
    "ALTO": (read_text, case("alto-hyphen/output.xml")),
    "PAGE-XML": (read_text, case("page-nested-groups/truth.xml")),
    "hOCR": (read_text, case("hocr-lines-only/output.html")),
    "Tesseract TSV": (read_text, case("tsv-quote/output.tsv")),
    "FineReader": (read_text, FINEREADER),
    "RTF": (read_text, RTF),
    "DOCX": (read_text, DOCX, "word/document.xml"),
    "ODT": (read_text, ODT, "content.xml"),
    "office package": (read_text, DOCX),
    "XLSX": (read_files, WORKBOOK, "xl/worksheets/sheet1.xml"),
    "XLSX index": (read_files, WORKBOOK, "xl/workbook.xml"),
    "fragments": (read_fragments, FRAGMENTS),
    "JSON Lines": (read_fragments, JSON_LINES),
    "lines of PAGE-XML": (read_fragments, LAYOUT),
    "regions": (read_regions, LAYOUT),
    "page labels": (read_label_rows, b"file,page,footnote,table\na.pdf,1,yes,no\na.pdf,2,0,1\n"),
    "conditions": (read_conditions, b"page;language;resolution\na;hin;300\nb;eng;1,5\n"),
    "timings": (read_timings, b"page,seconds\na,1.5\nb,2\n"),
    "foldings": (read_folding_table, b"from,to\nU+017F,s\nvv,w\n"),
}


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_damaged_file_is_read_or_refused(sample):
    read, whole, *part = SAMPLES[sample]
    assert read(whole)

    @fuzz
    @given(damaged_inside(whole, *part) if part else damaged(whole))
    def check(data):
        with suppress(InputError):
            check_storable(read(data))

    check()


UPLOADS = {
    "PDF": partial(pdf, "Tides", "Ledgers"),
    "ZIP": partial(zip_of, {"a/é.txt": "tides", "b.zip": zip_of({"c": "d"})}),
    **{
        format: partial(image, 90, format, (16, 16))
        for format in ("PNG", "JPEG", "TIFF", "BMP", "WEBP", "JPEG2000")
    },
}


@pytest.mark.parametrize("format", UPLOADS)
def test_a_damaged_upload_is_read_or_refused(format, tmp_path):
    @fuzz
    @given(damaged(UPLOADS[format]()))
    def check(data):
        (tmp_path / "upload").write_bytes(data)
        with suppress(InputError):
            check_storable(examine(tmp_path / "upload", 0, tmp_path))

    check()


def test_a_member_that_is_said_to_lie_before_the_zips_start_fails_alone(tmp_path):
    whole = zip_of({"a.txt": "tides", "b.txt": "ledgers"})
    (tmp_path / "upload").write_bytes(whole[:10] + whole[14:])
    first, second = examine(tmp_path / "upload", 0, tmp_path)
    assert ("damaged" in first.error, second.file.read_text()) == (True, "ledgers")


def test_a_tiff_whose_directory_runs_past_its_end_is_refused(tmp_path):
    whole = image(90, "TIFF", (16, 16))
    (tmp_path / "upload").write_bytes(whole[:8] + b"\xff\x00" + whole[10:])
    with pytest.raises(InputError, match="damaged"):
        examine(tmp_path / "upload", 0, tmp_path)


@given(st.text(st.sampled_from("./\\a \0\n\ud800:")))
def test_a_cleaned_path_is_relative_and_storable(path):
    cleaned = clean_path(path)
    assert not {"", ".", ".."} & set(cleaned.split("/"))
    check_storable(cleaned)


@fuzz
@given(st.text(st.sampled_from("=+-@\"',;\t\naé"), min_size=1).filter(lambda t: t == t.strip()))
def test_a_cell_of_our_csv_reads_back_as_it_was(text):
    (row,) = read_files(b"".join(csv_chunks(["file", "note"], [["a", text]]))).rows
    # An apostrophe before a formula is taken for our own guard.
    assert row["note"] in (text, text.removeprefix("'"))
