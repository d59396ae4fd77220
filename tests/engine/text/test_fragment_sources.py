import json

import pytest

from engine.errors import InputError
from engine.geometry import Box
from engine.text import tesseract
from engine.text.fragment_sources import read_document_lines, read_upload
from engine.text.fragments import Fragment, read_fragments
from tests.generated import pdf, zip_of
from tests.support import AWKWARD, require

ALTO = """<alto><Page WIDTH="100" HEIGHT="200"><TextBlock>
<TextLine HPOS="10" VPOS="20" WIDTH="40" HEIGHT="20">
<String CONTENT="Tide"/><String CONTENT="tables"/>
</TextLine><TextLine><String CONTENT="1890"/></TextLine></TextBlock></Page></alto>"""
HOCR = """<html><body><div class="ocr_page" title="bbox 0 0 100 200">
<span class="ocr_line" title="bbox 10 20 50 40">Tide
 tables</span><span class="ocr_line">1890</span></div></body></html>"""
# Its lines are stored out of the order that the region's text gives.
PAGE = """<PcGts><Page imageWidth="100" imageHeight="200"><TextRegion id="r">
<TextLine><TextEquiv><Unicode>1890</Unicode></TextEquiv></TextLine>
<TextLine><Coords points="10,20 50,40"/><TextEquiv><Unicode>Tide tables</Unicode></TextEquiv>
</TextLine>
<TextEquiv><Unicode>Tide tables\n1890</Unicode></TextEquiv></TextRegion></Page></PcGts>"""
LINES = [Fragment("d", "Tide tables", box=Box(0.1, 0.1, 0.5, 0.2)), Fragment("d", "1890")]


@pytest.mark.parametrize("text", [ALTO, HOCR, PAGE], ids=["ALTO", "hOCR", "PAGE"])
def test_ocr_formats_give_the_same_lines(text):
    assert read_fragments(text.encode(), name="d").fragments == LINES


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_lines_and_a_json_list_give_the_same_lines(encoding):
    records = [
        {"Doc": "d", "text": "Tide tables", "box": [0.1, 0.1, 0.5, 0.2], "label": None},
        {"document": "d", "text": 1890},
    ]
    for text in ("\r\n\r\n".join(map(json.dumps, records)), json.dumps(records, indent=1)):
        assert read_fragments(text.encode(encoding)).fragments == LINES


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'{"document": "d", "text": "a"}\n{"document": "d", "te', "Line 2 is not"),
        (b'{"document": "d"}', "the key “text”"),
        (b'{"document": "d", "text": "a", "label": ["x", "y"]}', "Give one label"),
        (b"document,text,page\nd,a,0", "Count pages from 1"),
        (b'// lines\n{"document": "d", "text": "a"}', "Line 1 is not"),
        (b"document,text\nd,", "empty on every row"),
        (b"<mets/>", "not PAGE-XML, ALTO or hOCR"),
        (b"<alto/>", "no lines"),
    ],
)
def test_refusal_names_its_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_fragments(data)


def test_zip_is_read_in_natural_order_and_a_bad_file_fails_alone(tmp_path):
    files = {"p10.xml": ALTO, "p2.hocr": HOCR, "p2.png": "", "p3.xml": "<alto", ".DS_Store": ""}
    (tmp_path / "zip").write_bytes(zip_of(files))
    read = read_upload(tmp_path / "zip", "files.zip", tmp_path, most=4)
    assert [one.document for one in read.fragments] == ["p2", "p2", "p10", "p10"]
    assert list(read.problems) == ["p2.png", "p3.xml"]
    with pytest.raises(InputError, match="more than 3"):
        read_upload(tmp_path / "zip", "files.zip", tmp_path, most=3)


def test_first_pages_of_a_pdf_are_read(tmp_path):
    (tmp_path / "pdf").write_bytes(pdf("Tide  tables\n1890", "Contents", "Index"))
    lines = read_document_lines([tmp_path / "pdf"], "d", page_count=2)
    assert [(one.text, one.page) for one in lines] == [
        ("Tide tables", 1),
        ("1890", 1),
        ("Contents", 2),
    ]
    assert lines[0].box.y0 < lines[1].box.y0


def test_scan_is_read_by_tesseract_or_else_says_that_it_is_missing(monkeypatch):
    require(tesseract.find_tesseract(), "Tesseract")
    assert read_document_lines([AWKWARD / "clean.png"], "d", 1)[0].text == "THE HARBOUR REPORT. 2"
    monkeypatch.setattr(tesseract, "PROGRAM", "absent-tesseract")
    with pytest.raises(InputError, match="Tesseract is not installed"):
        read_document_lines([AWKWARD / "clean.png"], "d", 1)
