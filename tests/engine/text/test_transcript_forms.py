"""Each legal way of writing a text in each format gives that text."""

import json
import os
import shutil
import subprocess

import pytest
from PIL import Image

from engine.ocr.measures import measure_page
from engine.ocr.rules import Rules
from engine.ocr.text import as_one_page, on_one_line, read_text, words
from engine.text.formats import parse_text_file
from tests.generated import zip_of
from tests.support import AWKWARD, CASES, require

REPORTED = CASES / "reported"
FORMS = json.loads((REPORTED / "transcript-forms/expected.json").read_bytes())["expected"]


def text_of(data):
    data = data.encode() if isinstance(data, str) else data
    return on_one_line(as_one_page(read_text(data).pages).text)


@pytest.mark.parametrize("name", FORMS)
def test_each_reported_form_gives_its_text(name):
    assert text_of((REPORTED / "transcript-forms" / name).read_bytes()) == FORMS[name]


@pytest.mark.parametrize(
    ("folder", "truth", "output"),
    [
        ("alto-reading-order", "t.txt", "alto-order.xml"),
        ("hocr-character-boxes", "t.txt", "boxes.hocr"),
        ("hocr-character-boxes", "t.txt", "ch1.hocr"),
        ("hocr-character-boxes", "t.txt", "ch2.hocr"),
        ("ocr-invented-spaces", "zh.txt", "zh-alto.xml"),
        ("ocr-invented-spaces", "zh.txt", "zh2.txt"),
    ],
)
def test_a_perfect_reading_has_no_errors(folder, truth, output):
    pages = (read_text((REPORTED / folder / n).read_bytes()).pages[0] for n in (truth, output))
    counts = measure_page(*pages, Rules()).counts
    assert (counts.char_errors, counts.word_errors) == (0, 0)


def alto(page, order=""):
    return f"<alto>{order}<Layout><Page>{page}</Page></Layout></alto>"


def strings(*contents):
    return "".join(f'<String ID="s-{one}" CONTENT="{one}"/>' for one in contents)


def block(name, following="", content=""):
    line = f'<TextLine ID="l-{name}">{content or strings(name)}</TextLine>'
    return f'<TextBlock ID="{name}" IDNEXT="{following}">{line}</TextBlock>'


def refs(*names):
    return "".join(f'<ElementRef REF="{name}"/>' for name in names)


@pytest.mark.parametrize(
    ("order", "text"),
    [
        (
            f"<UnorderedGroup><OrderedGroup>{refs('d', 'c')}</OrderedGroup>"
            f"<OrderedGroup>{refs('b', 'a')}</OrderedGroup></UnorderedGroup>",
            "d e c b a",
        ),
        (f"<OrderedGroup>{refs('d gone', 'both')}</OrderedGroup>", "d e b c a"),
        (f"<OrderedGroup>{refs('both', 'a', 'b')}</OrderedGroup>", "c a b d e"),
        (f"<OrderedGroup>{refs('l-c', 's-e', 's-d')}</OrderedGroup>", "c e d a b"),
        (f"<OrderedGroup REF='both'>{refs('c')}</OrderedGroup>", "c b a d e"),
        ("".join(f"<OrderedGroup>{refs(*n)}</OrderedGroup>" for n in ("ba", "ab")), "b a c d e"),
    ],
)
def test_altos_reading_order_may_nest_and_name_anything(order, text):
    composed = f'<ComposedBlock ID="both">{block("b")}{block("c")}</ComposedBlock>'
    page = f"<PrintSpace>{block('a')}{composed}{block('d', '', strings('d', 'e'))}</PrintSpace>"
    data = alto(page, f"<ReadingOrder>{order}</ReadingOrder>")
    assert text_of(data) == text
    assert " ".join(line.text for line in parse_text_file(data.encode()).pages[0].lines) == text


@pytest.mark.parametrize(
    ("blocks", "text"),
    [
        (block("c") + block("a", "b") + block("b", "c") + block("d"), "a b c d"),
        (block("a", "b") + block("b", "a") + block("c", "c"), "a b c"),
        (block("a", "elsewhere") + block("b"), "a b"),
        (block("b") + '<Illustration ID="i" IDNEXT="b"/>' + block("a", "i"), "a b"),
        (
            f'{block("d")}<ComposedBlock ID="x" IDNEXT="d">{block("c")}{block("b", "c")}'
            f"</ComposedBlock>{block('a', 'x')}",
            "a b c d",
        ),
    ],
)
def test_altos_chains_of_blocks_are_followed_and_lose_nothing(blocks, text):
    assert text_of(alto(f"<PrintSpace>{blocks}</PrintSpace>")) == text


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (strings("har") + "<SP/><HYP CONTENT='-'/>", "har-"),
        (strings("har⸗") + "<HYP CONTENT='-'/>", "har⸗"),
        (strings("har\u00ad") + "<HYP CONTENT='\u00ad'/>", "har-"),
        ("<String CONTENT='at'><ALTERNATIVE>al</ALTERNATIVE><Glyph CONTENT='a'/></String>", "at"),
        ("<String CONTENT=''><Glyph CONTENT='a'><Variant CONTENT='o'/></Glyph></String>", "a"),
        (strings("第", "一", "章") + "<SP/>" + strings("总", "则"), "第一章 总则"),
    ],
)
def test_an_alto_line_is_read_as_printed(content, text):
    assert text_of(alto(block("a", "", content))) == text


def page_xml(content):
    return f"<PcGts><Page>{content}</Page></PcGts>"


def part(tag, text, attributes=""):
    return f"<{tag} {attributes}><TextEquiv><Unicode>{text}</Unicode></TextEquiv></{tag}>"


def numbered(tag, *texts):
    return "".join(part(tag, text, f'custom="readingOrder {{index:{text};}}"') for text in texts)


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (numbered("TextRegion", 10, 9) + "<SeparatorRegion/>", "9 10"),
        (f"<TextRegion><TextLine>{numbered('Word', 1, 0)}</TextLine></TextRegion>", "0 1"),
        (f"<TextRegion>{numbered('TextLine', 1, 0)}{part('TextLine', 2)}</TextRegion>", "1 0 2"),
        (
            "<ReadingOrder><OrderedGroup><RegionRefIndexed index='1' regionRef='c'/>"
            "<OrderedGroupIndexed index='0' regionRef='a'>"
            "<RegionRefIndexed index='0' regionRef='b'/></OrderedGroupIndexed></OrderedGroup>"
            f"""</ReadingOrder>{part("TextRegion", "c", "id='c'")}<TextRegion id="a">"""
            f"""{part("TextLine", "a")}{part("TextRegion", "b", "id='b'")}</TextRegion>""",
            "a b c",
        ),
    ],
)
def test_page_xml_is_read_in_the_order_that_it_states(content, text):
    assert text_of(page_xml(content)) == text


def hocr(content):
    return f"<html><body><h1>Viewer</h1><div class='ocr_page'>{content}</div></body></html>"


def spans(kind, *texts, gap=""):
    return gap.join(f"<span class='{kind}'>{text}</span>" for text in texts)


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (spans("ocrx_word", "the", "<b>fer</b>ry"), "the ferry"),
        (spans("ocr_line", spans("ocrx_cinfo", *"to be", gap="\n ")), "to be"),
        (spans("ocr_line", spans("ocr_cinfo", "to", "be", gap="\n ")), "to be"),
        (
            spans("ocr_line", f"a f{spans('alternatives', ' <ins>e</ins> <del>o</del> ')}rry"),
            "a ferry",
        ),
        (spans("ocr_line", spans("ocr_dropcap", "<img alt='T'>") + "he<img alt='logo'>"), "The"),
        ("<p class='ocr_par'>one<br>two</p><table><tr><td>3<td>4</table>", "one two 3 4"),
        (spans("ocr_header", spans("ocr_pageno", 7) + spans("ocr_line", "head")), "7 head"),
        (spans("ocr_line", "word<script>run()</script>"), "word"),
        (
            "<p>head</p><div class='ocr_carea' title='order 10'>b</div><p>foot</p>"
            "<div class='ocr_carea' title='bbox 0 0 1 1; order 9'>a</div>",
            "head a b foot",
        ),
        (spans("ocr_line", spans("ocrx_word", "国", "立", gap=" ")), "国 立"),
    ],
)
def test_hocr_gives_all_its_text_once(content, text):
    assert text_of(hocr(content)) == text


@pytest.mark.parametrize("choices", [0, 1, 2])
def test_tesseracts_character_boxes_and_choices_together_read_as_its_plain_text(choices, tmp_path):
    require(shutil.which("tesseract"), "Tesseract")
    options = ["-c", "hocr_char_boxes=1", "-c", f"lstm_choice_mode={choices}", "hocr", "txt"]
    with Image.open(AWKWARD / "clean.png") as page:
        page.crop((0, 0, page.width, page.height // 4)).save(tmp_path / "head.png")
    command = ["tesseract", tmp_path / "head.png", tmp_path / "page", *options]
    subprocess.run(command, check=True, env=os.environ | {"OMP_THREAD_LIMIT": "1"})
    found, plain = (text_of((tmp_path / f"page.{end}").read_bytes()) for end in ("hocr", "txt"))
    assert found == plain != ""


WRITERS = {
    "ALTO": lambda parts: alto(block("a", "", strings(*parts))),
    "PAGE-XML": lambda parts: page_xml(
        f"<TextRegion><TextLine>{''.join(part('Word', p) for p in parts)}</TextLine></TextRegion>"
    ),
    "hOCR": lambda parts: hocr(spans("ocr_line", spans("ocrx_word", *parts, gap="\n  "))),
    "TSV": lambda parts: (
        "level\tpage_num\n" + "".join("5\t" + 10 * "1\t" + f"{one}\n" for one in parts)
    ),
    "lines": "\r\n".join,
    "pages": "\f".join,
}


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize(
    ("parts", "text"),
    [
        ("图书馆|，|“|年报|”|。", "图书馆，“年报”。"),
        ("コー|ヒー|を|2|杯", "コーヒーを2杯"),
        ("หอสมุด|แห่ง|ชาติ", "หอสมุดแห่งชาติ"),
        ("국립|중앙|도서관", "국립 중앙 도서관"),
        ("國立|圖書館은", "國立 圖書館은"),
        ("图书馆|National|Library", "图书馆 National Library"),
    ],
)
def test_no_space_is_invented_in_a_script_without_spaces(writer, parts, text):
    assert text_of(WRITERS[writer](parts.split("|"))) == text


def test_each_character_of_a_script_without_spaces_is_a_word():
    assert words("图书 in PDF格式 ที่") == ["图", "书", "in", "PDF", "格", "式", "ที่"]


def test_docx_gives_what_is_printed():
    styles = """<styles><style styleId="Secret"><rPr><vanish/></rPr></style>
      <style styleId="Aside"><basedOn val="Secret"/></style>
      <style styleId="Loop"><basedOn val="Loop"/></style></styles>"""
    body = """<document><body>
      <p><pPr><rPr><vanish/></rPr></pPr><r><t>one</t><endnoteReference id="1"/></r>
        <r><rPr><rStyle val="Aside"/></rPr><t>hidden</t></r></p>
      <p><pPr><pStyle val="Aside"/></pPr><r><t>hidden</t></r>
        <r><rPr><vanish val="0"/></rPr><t>two</t></r></p>
      <p><r><rPr><rFonts ascii="Symbol"/></rPr><t>a\uf062</t></r>
        <r><sym font="Symbol" char="00B3"/><sym font="Arial" char="00A7"/><sym char="D800"/></r></p>
      <p><r><ruby><rt><r><t>ほん</t></r></rt><rubyBase><r><t>book</t></r></rubyBase></ruby></r></p>
    </body></document>"""
    notes = '<endnotes><endnote id="1"><p><r><t>end</t></r></p></endnote></endnotes>'
    parts = {"word/document2.xml": body, "word/styles.xml": styles, "word/endnotes.xml": notes}
    assert text_of(zip_of(parts)) == "one two αβ≥§\ufffd book end"


def test_odt_gives_what_is_printed():
    content = """<content><style name="Secret"><text-properties display="none"/></style>
      <style name="T1" parent-style-name="Secret"/>
      <style name="T2"><text-properties font-name="Symbol"/></style>
      <body><text><p>o<span style-name="T1">hid<s/>den</span>ne<note note-class="endnote"
        ><note-body><p>end</p></note-body></note><note><note-body><p>foot</p></note-body></note></p>
      <section display="none"><p>hidden</p></section>
      <p><hidden-paragraph is-hidden="true"/>hidden</p>
      <p>5 <span style-name="T2">m</span>m<hidden-text is-hidden="true">hidden</hidden-text></p>
      <p><ruby><ruby-base>book</ruby-base><ruby-text>ほん</ruby-text></ruby></p>
      </text></body></content>"""
    assert text_of(zip_of({"content.xml": content})) == "one 5 μm book foot end"


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (r"o{\v hid{\b den}}ne \v hidden\v0 two \v hidden\plain three", "one two three"),
        (r"one{\deleted gone}{\v{\footnote hidden}} two", "one two"),
        (r"5 {\f3 m}m \f3\'b3\u-3999?\f0 a", "5 μm ≥αa"),
        (r'5 {\field{\*\fldinst SYMBOL 109 \\f "Symbol" \\s 12}{\fldrslt\f3\fs24}}m', "5 μm"),
        (
            r"one{\shp{\*\shpinst\shpleft0{\sp{\sn shapeType}{\sv 202}}{\shptxt box\par}}"
            r"{\shprslt box}}two",
            "one box two",
        ),
    ],
)
def test_rtf_gives_what_is_printed(body, text):
    fonts = r"{\fonttbl{\f0\fcharset0 Segoe UI Symbol;}{\f3\fcharset2{\*\panose 05}Symbol;}}"
    assert text_of(rf"{{\rtf1\ansi{fonts}{{\stylesheet{{\s1\v Secret;}}}}\f0 {body}}}") == text
