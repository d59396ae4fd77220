import sys

import pytest

from engine.errors import InputError
from engine.text.formats import parse_text_file, whole_pdf
from tests.generated import pdf, zip_of
from tests.support import AWKWARD, CASES

GERMAN = "Die Straße führt über die Brücke, und die Bäume stehen schön in Blüte."


def words_by_page(data):
    return [" ".join(page.text.split()) for page in parse_text_file(data).pages]


def alto(content, doctype=""):
    return f'{doctype}<alto><TextLine><String CONTENT="{content}"/></TextLine></alto>'.encode()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_is_the_same_however_it_was_saved(encoding):
    data = GERMAN.encode(encoding)
    transcript = parse_text_file(data)
    assert transcript.text == GERMAN
    assert data.decode(transcript.encoding) == GERMAN


@pytest.mark.parametrize("text", ["", "\f", " \n\f", "a\f", "12\n\f", "é\n\f"])
def test_tesseracts_blank_and_nearly_blank_pages_are_text(text):
    assert parse_text_file(text.encode()).text.split() == text.split()


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le"])
def test_telugu_in_utf16_keeps_the_bytes_that_look_like_form_feeds(encoding):
    text = "ఇది ఒక చిన్న వాక్యం మరియు ఇది మరొక వాక్యం"
    assert parse_text_file(text.encode(encoding)).text == text


@pytest.mark.parametrize(
    "text", ["<< speck", "<a line that OCR began badly", "<i>Hamlet</i> is a play", "Type <html>."]
)
def test_brackets_do_not_make_text_markup(text):
    assert parse_text_file(text.encode()).text == text


@pytest.mark.parametrize(
    ("file", "found"),
    [
        ("alto-hyphen/output.xml", "ALTO"),
        ("page-table/truth.xml", "PAGE-XML"),
        ("hocr-lines-only/output.html", "hOCR"),
        ("tsv-quote/output.tsv", "Tesseract TSV"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_formats_are_known_by_content_however_they_were_saved(file, found, encoding):
    clean = (CASES / "ocr" / file).read_bytes()
    resaved = parse_text_file(clean.decode().replace("\n", "\r\n").encode(encoding))
    assert resaved.format == found
    assert resaved.text.split() == parse_text_file(clean).text.split() != []


TWO_PAGES = {
    "ALTO": "<alto>{0}{0}</alto>".format(
        '<Page WIDTH="100" HEIGHT="200"><TextBlock HPOS="10" VPOS="20" WIDTH="40" HEIGHT="80">'
        '<TextLine><String CONTENT="a"/><String CONTENT="b"/></TextLine></TextBlock></Page>'
    ),
    "PAGE-XML": "<PcGts>{0}{0}</PcGts>".format(
        '<Page imageWidth="100" imageHeight="200"><TextRegion><Coords points="10,20 50,20 50,100"/>'
        "<TextEquiv><Unicode>a b</Unicode></TextEquiv></TextRegion></Page>"
    ),
    "hOCR": "<html>{0}{0}</html>".format(
        '<div class="ocr_page" title="bbox 0 0 100 200"><p class="ocr_par" '
        'title="bbox 10 20 50 100"><span class="ocr_line">a <b>b</b></span></p></div>'
    ),
    "FineReader XML": "<document>{0}{0}</document>".format(
        '<page width="100" height="200"><block l="10" t="20" r="50" b="100"><line>'
        "<charParams><variant>x</variant>a</charParams><charParams/><charParams>b</charParams>"
        "</line></block></page>"
    ),
    "Tesseract TSV": "level\tpage_num\n"
    + "".join(
        f"1 {n} 0 0 0 0 0 0 100 200 -1\n2 {n} 1 0 0 0 10 20 40 80 -1 \n"
        f"5 {n} 1 1 1 1 0 0 0 0 9 a\n5 {n} 1 1 1 2 0 0 0 0 9 b\n".replace(" ", "\t")
        for n in (1, 2)
    ),
}


@pytest.mark.parametrize("name", TWO_PAGES)
def test_each_ocr_format_gives_its_pages_and_regions(name):
    transcript = parse_text_file(TWO_PAGES[name].encode())
    assert transcript.format == name
    regions = [[(each.text, each.box) for each in page.blocks] for page in transcript.pages]
    assert regions == 2 * [[("a b", (0.1, 0.1, 0.5, 0.5))]]


@pytest.mark.parametrize("width", ["0", "NaN", "wide"])
def test_text_is_read_without_regions_when_the_page_has_no_size(width):
    data = TWO_PAGES["ALTO"].replace('WIDTH="100"', f'WIDTH="{width}"').encode()
    page = parse_text_file(data).pages[0]
    assert (page.text, [block.box for block in page.blocks]) == ("a b", [None])


def test_form_feeds_part_pages_and_blank_pages_keep_their_place():
    assert words_by_page(b"one\n\f\fthree\n\f\n") == ["one", "", "three"]


@pytest.mark.parametrize(
    "doctype", ["<!DOCTYPE alto>", '<!DOCTYPE alto SYSTEM "absent.dtd" [<!ENTITY unused "x">]>']
)
def test_a_doctype_and_predefined_entities_are_fine(doctype):
    assert parse_text_file(alto("&lt;a&amp;b;&#233;", doctype)).text == "<a&b;é"


@pytest.mark.parametrize(
    "doctype", ['<!DOCTYPE alto [<!ENTITY e "x">]>', '<!DOCTYPE alto SYSTEM "absent.dtd">']
)
def test_an_entity_in_an_attribute_is_not_expanded(doctype):
    with pytest.raises(InputError, match="never expanded"):
        parse_text_file(alto("&e;", doctype))


def test_an_external_entity_is_not_read(tmp_path):
    (tmp_path / "other.txt").write_text("private")
    doctype = f'<!DOCTYPE PcGts [<!ENTITY e SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'
    with pytest.raises(InputError, match="never expanded"):
        parse_text_file((doctype + TWO_PAGES["PAGE-XML"].replace("a b", "&e;")).encode())


def test_docx_gives_tables_text_boxes_and_footnotes_but_no_deleted_text():
    body = """<document xmlns="w" xmlns:w="w"><body>
      <p><pPr><tabs><tab/></tabs></pPr><r><t>o</t></r><r><t>ne</t><footnoteReference w:id="2"/></r>
        <del><r><delText>gone</delText></r></del></p>
      <tbl><tr><tc><p><r><t>cell</t></r></p></tc></tr></tbl>
      <p><r><br w:type="page"/><AlternateContent><Choice><p><r><t>box</t></r></p></Choice>
        <Fallback><p><r><t>box</t></r></p></Fallback></AlternateContent></r></p>
      <p><pPr><sectPr/></pPr></p>
      <p><pPr><sectPr/></pPr><r><t>left</t></r></p>
      <p><r><t>right</t></r></p><sectPr><type w:val="continuous"/></sectPr>
    </body></document>"""
    notes = '<footnotes><footnote id="2"><p><r><t>note</t></r></p></footnote></footnotes>'
    data = zip_of({"word/document.xml": body, "word/footnotes.xml": notes})
    assert words_by_page(data) == ["one cell note", "box", "left right"]


def test_odt_gives_spans_notes_and_page_breaks_but_no_comments():
    content = """<content><style name="P1"><paragraph-properties break-before="page"/></style>
      <body><text> <h style-name="P1">o<span>n</span>e<s/>two<note><note-citation>1</note-citation
      ><note-body><p>note</p></note-body></note></h><p>end<annotation><p>why</p></annotation></p>
      <p style-name="P1">three</p></text></body></content>"""
    assert words_by_page(zip_of({"content.xml": content})) == ["one two end note", "three"]


def test_rtf_keeps_pages_footnotes_joiners_and_every_script():
    data = (
        rb"{\rtf1\ansi\ansicpg1252 caf\'e9{\footnote {\i note}} "
        rb"\\page a\cell b\cell\row\page \u2325?\zwnj\u-10188?"
        rb"\u-8930?\sect\sectd\sbknone x\sect\sectd "
        rb'{\field{\*\fldinst{HYPERLINK "address"}}{\fldrslt{link}}}}'
    )
    assert words_by_page(data) == ["café \\page a b note", "क\u200c\U0001d11e x", "link"]


def test_a_pdf_that_crashes_its_parser_fails_alone(monkeypatch):
    data = pdf("page one", "", "page three")
    with monkeypatch.context() as patch:
        patch.setattr(whole_pdf, "_page_texts", sys.exit)
        with pytest.raises(InputError, match="crashed"):
            parse_text_file(data)
    assert words_by_page(data) == ["page one", "", "page three"]


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b'\n<pc:PcGts xmlns:pc="x"><pc:Page', "XML is broken"),
        (alto("a & b"), "XML is broken"),
        (b"<div class='ocr_page'><span>cut short", "hOCR is broken"),
        (b"<?xml version='1.0'?><html><div class='ocr_page'></div>", "hOCR is broken"),
        (b"level\tpage_num\n5\t1\t1", "Line 2"),
        (b"level;page_num;block_num;par_num\n5;1;1;1", "as Tesseract wrote it"),
        (b"<TEI><text>words</text></TEI>\n", "not in a known OCR format"),
        (b"<HTML><body>Not found", "web page"),
        (b"{\\rtf1\\ansi words", "cut short"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "old Word.*Save it as DOCX"),
        (zip_of({"word/document.xml": "<document/>"})[:-9], "cut short"),
        (zip_of({"content.xml": "<content><body><spreadsheet/></body></content>"}), "not a text"),
        ((AWKWARD / "scan-without-text.pdf").read_bytes(), "no text layer"),
        ((AWKWARD / "needs-password.pdf").read_bytes(), "password"),
        ((AWKWARD / "clean.png").read_bytes(), "PNG image"),
        (bytes(range(32)) * 8, "not a text file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_broken_markup_and_other_files_are_never_taken_for_text(data, reason):
    with pytest.raises(InputError, match=reason):
        parse_text_file(data)
