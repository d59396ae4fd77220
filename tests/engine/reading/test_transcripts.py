import io
import zipfile

import pytest

from engine.errors import InputError
from engine.reading.transcripts import parse_transcript
from tests.support import AWKWARD, CASES

GERMAN = "Die Straße führt über die Brücke, und die Bäume stehen schön in Blüte."


def package(*names):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in names:
            archive.writestr(name, "application/vnd.oasis.opendocument.text")
    return buffer.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_is_the_same_however_it_was_saved(encoding):
    data = GERMAN.encode(encoding)
    transcript = parse_transcript(data)
    assert transcript.text == GERMAN
    assert data.decode(transcript.encoding) == GERMAN


@pytest.mark.parametrize("text", ["", "\f", " \n\f", "a\f", "12\n\f", "é\n\f"])
def test_tesseracts_blank_and_nearly_blank_pages_are_text(text):
    assert parse_transcript(text.encode()).text.split() == text.split()


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le"])
def test_telugu_in_utf16_keeps_the_bytes_that_look_like_form_feeds(encoding):
    text = "ఇది ఒక చిన్న వాక్యం మరియు ఇది మరొక వాక్యం"
    assert parse_transcript(text.encode(encoding)).text == text


@pytest.mark.parametrize(
    "text", ["<< speck", "<a line that OCR began badly", "<i>Hamlet</i> is a play", "Type <html>."]
)
def test_brackets_do_not_make_text_markup(text):
    assert parse_transcript(text.encode()).text == text


@pytest.mark.parametrize(
    ("file", "found"),
    [
        ("alto-hyphen/output.xml", "ALTO"),
        ("alto-no-namespace/output.xml", "ALTO"),
        ("page-table/truth.xml", "PAGE-XML"),
        ("hocr-lines-only/output.html", "hOCR"),
        ("tsv-quote/output.tsv", "Tesseract TSV"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_ocr_formats_are_refused_by_name(file, found, encoding):
    data = (CASES / "ocr" / file).read_text(encoding="utf-8").encode(encoding)
    with pytest.raises(InputError, match=f"This is {found},.*export it as plain text"):
        parse_transcript(data)


@pytest.mark.parametrize(
    ("data", "found"),
    [
        (b'\n<pc:PcGts xmlns:pc="x"><pc:Page', "PAGE-XML"),
        (b'<?xml version="1.0"?><document><page>', "FineReader XML"),
        (b"<div class='ocr_page'><span>cut short", "hOCR"),
        (b"<TEI><text>words</text></TEI>\n", "XML or HTML"),
        (b"<HTML><body>Not found", "XML or HTML"),
        (b"{\\rtf1\\ansi words}", "RTF"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "old Word"),
        (package("[Content_Types].xml", "word/document.xml"), "Word document"),
        (package("mimetype"), "OpenDocument"),
        ((AWKWARD / "clean.pdf").read_bytes(), "PDF"),
        ((AWKWARD / "clean.png").read_bytes(), "PNG image"),
        (bytes(range(32)) * 8, "not a text file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_broken_markup_and_other_files_are_never_taken_for_text(data, found):
    with pytest.raises(InputError, match=found):
        parse_transcript(data)
