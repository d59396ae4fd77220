import csv
import io
import json
import zipfile
from dataclasses import replace

import pytest
from lxml import etree
from markdown_it import MarkdownIt
from openpyxl import load_workbook

from engine.cli.pages.exporting import Reading, open_export
from engine.geometry import Box, Raster
from engine.pages.contents import Cell, Contents, Grid, Illustration, Table, as_record, from_record
from engine.pages.findings import Kind
from engine.pages.notes import read_notes
from engine.pages.page_xml import read_regions, write_page
from engine.pages.writers.documents import DOCUMENT_FORMATS
from engine.pages.writers.doubts import doubtful_cells
from engine.pages.writers.numbers import numbers_in
from engine.pages.writers.page_contents import with_contents
from engine.pages.writers.spreadsheets import TABLE_FILES, note_chunks
from engine.pages.writers.wholes import ReadPage, Work, wholes_by_page
from engine.text.layer import Layer, Line, Source, Word
from tests.engine.pages.test_notes import FOOT, FULL, line, page
from tests.schemas import page_schema

WORK = Work("tides/[a]:b.pdf", "B-1", "Tides <b>")
BOX = Box(0.1, 0.3, 0.9, 0.5)
ROWS = [("=1+1", "1,200.50"), ("a|<b>\x0c", "13"), ("007", "88")]
CELLS = (
    Cell(0, 0, "Cargo", column_span=2),
    *(Cell(r, c, text) for r, row in enumerate(ROWS, 1) for c, text in enumerate(row)),
)
TABLE = Table(BOX, Grid((0.3, 0.35, 0.4, 0.45, 0.5), (0.1, 0.5, 0.9)), CELLS, 1, "Table 1. Tons")


@pytest.fixture(scope="module")
def pages():
    """A person has made 12 into 13, OCR is unsure of 88, and the note runs over."""
    place = Box(0.6, 0.46, 0.7, 0.48)
    more = Line("88", place, (Word("88", place, 0.4),)), line("1. <i>After</i> it.", 0.6, size=10)
    first = page(["As the old har-", "bour{1} *shows*"], [f"{{1}}In {FULL} Lon-"], *more)
    second = page(["The end."], ["don.", "{2}Uncalled."])
    picture = Illustration(Box(0.1, 0.3, 0.9, 0.6), "Fig. 1. A quay")
    as_read = replace(
        TABLE, cells=tuple(replace(c, text=c.text.replace("13", "12")) for c in CELLS)
    )
    return [
        ReadPage(1, first, Contents(read_notes(first, [FOOT]), (TABLE,)), [as_read]),
        ReadPage(2, second, Contents(read_notes(second, [FOOT]), (), (picture,))),
    ]


def tables_as(extension, pages):
    tables = [one for _, _, own in wholes_by_page(WORK, pages) for one in own]
    return io.BytesIO(b"".join(TABLE_FILES[extension].chunks(tables)))


@pytest.mark.parametrize(("name", "is_joined"), [("p19.png", True), ("p23.png", False)])
def test_a_note_is_not_joined_over_scans_that_a_folder_lacks(pages, tmp_path, name, is_joined):
    files = [tmp_path / "p18.png", tmp_path / name]
    with open_export(files, tmp_path) as export:
        for file, one in zip(files, pages, strict=True):
            export.add(file, Reading(one._replace(number=1), Raster(10, 10), {}))
        (written,) = export.write(["notes-json"])
    assert json.loads(written.read_text())[0]["text"].endswith("London.") is is_joined


def test_a_record_keeps_all_that_was_read(pages):
    record = json.loads(json.dumps(as_record(pages[0].contents)))
    again = from_record(record)
    assert again.tables == (TABLE,)
    assert (again.notes[0].anchor.words, again.notes[0].is_open) == ("the old harbour", True)


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ("12|−3|+4|1 200|5%|१२", [12, -3, 4, 1200, 0.05, 12]),
        ("1.234|7", [None, 7]),
        ("1.234|0.5", [1.234, 0.5]),
        ("1.234|0,5", [1234, 0.5]),
        ("1.234|0.5|0,5", [None, None, None]),
        ("1,234|12,345|7,890|4,56", [None] * 4),
        ("1,234|12,345|7,890|0,456", [1.234, 12.345, 7.89, 0.456]),
        ("1,234|12,345|7,890|4.5", [1234, 12345, 7890, 4.5]),
        ("007|12", [None, None]),
        ("9780306406157|1.2.3", [None, None]),
        ("1-2|1e5|12.|(3)|$4|1/2|1 2|1,234,567,890,123,456", [None] * 8),
    ],
)
def test_only_safe_numbers_are_numbers(column, expected):
    found = numbers_in({(row, 0): text for row, text in enumerate(column.split("|"))})
    amounts = [found.get((row, 0)) for row in range(len(expected))]
    assert [one and float(one.amount) for one in amounts] == expected


def test_another_column_shows_the_decimal_mark_unless_it_numbers_the_rows():
    assert (0, 1) not in numbers_in({(0, 0): "2.1", (0, 1): "1.234"})
    assert float(numbers_in({(0, 1): "1.234", (0, 2): "2.1"})[0, 1].amount) == 1.234


@pytest.mark.parametrize(
    ("column", "doubtful"),
    [
        ("0.209|210|.168", ["210"]),
        ("1.67|+0.64|−2.10", ["1.67"]),
        ("6·91|691", ["691"]),
        ("1,200|13|−4", []),
    ],
)
def test_a_scanned_figure_that_lacks_its_columns_sign_or_point_is_doubtful(column, doubtful):
    cells = tuple(Cell(row, 0, text) for row, text in enumerate(["1855", *column.split("|")]))

    def found(source, checked=()):
        table = Table(BOX, None, cells, header_rows=1)
        return [cell.text for cell in doubtful_cells(table, Layer(source=source), checked)]

    assert found(Source.OCR) == doubtful
    assert found(Source.PDF) == found(Source.OCR, checked=cells) == []


def test_a_workbook_has_spans_headers_numbers_and_who_said_what(pages):
    index, sheet = load_workbook(tables_as("xlsx", pages))
    assert [str(span) for span in sheet.merged_cells] == ["A1:B1"]
    assert (sheet["A1"].font.b, sheet["A2"].font.b, sheet["A2"].data_type) == (True, False, "s")
    assert [cell.value for cell in sheet["B"]] == [None, 1200.5, 13, "88"]
    assert sheet["B2"].number_format == "#,##0.00"
    said = dict(zip(*index.values, strict=True))
    assert [said[name] for name in ("sheet", "origin", "corrected_cells", "doubtful_cells")] == [
        *(sheet.title, "corrected", "B3", "B4")
    ]


def test_csv_files_quote_text_alone_and_hold_no_formula(pages):
    with zipfile.ZipFile(tables_as("csv", pages)) as files:
        (listed,) = csv.DictReader(io.StringIO(files.read("index.csv").decode("utf-8-sig")))
        lines = files.read(listed["file"]).decode("utf-8-sig").split("\r\n")
    assert (lines[1], lines[3]) == ('"\'=1+1",1200.50', '"007","88"')


def test_notes_are_joined_only_over_pages_that_follow(pages):
    def listed(pages):
        wholes = (one for _, own, _ in wholes_by_page(WORK, pages) for one in own)
        rows = json.loads(b"".join(note_chunks(wholes, "json")))
        return [(row["page"], row["last_page"], row["text"][-7:]) for row in rows]

    assert listed(pages) == [(1, 2, "London."), (2, 2, "called.")]
    assert len(listed([pages[0], pages[1]._replace(number=3)])) == 3


def test_markdown_links_notes_and_keeps_text_as_text(pages):
    text = b"".join(DOCUMENT_FORMATS["markdown"].chunks(WORK, pages)).decode()
    assert f"\n[^p1-1]: (1) In {FULL} London.\n" in text
    assert "*Further notes of page 2:* [^p2-2]" in text
    shown = etree.HTML(MarkdownIt().enable("table").render(text))
    assert not shown.xpath("//b | //i | //ol")
    assert [cell.text for cell in shown.iter("td")][2:4] == ["a|<b>", "13"]
    assert [one.xpath("string()") for one in shown.iter("p")][1:6] == [
        "As the old harbour[^p1-1] *shows*",
        "Table 1. Tons",
        "Corrected by a person: cells B3.",
        "Doubtful figures: B4.",
        "1. <i>After</i> it.",
    ]


def test_tei_has_each_note_at_its_anchor_and_the_table_in_place(pages):
    root = etree.fromstring(b"".join(DOCUMENT_FORMATS["tei"].chunks(WORK, pages)))
    body = root.find(".//{http://www.tei-c.org/ns/1.0}div")
    assert " ".join(etree.QName(one).localname for one in body) == "pb p table p pb p figure note"
    (note,) = body[1]
    assert (body[1].text, note.get("n"), note.tail) == ("As the old harbour", "1", " *shows*")
    assert note.text.endswith("London.")
    assert body.xpath(".//*[@resp='#reviewer']/text()") == ["13"]


def test_a_paragraph_runs_over_pages_and_past_their_running_heads():
    texts = ("All the ships of the old har-", "bour came in with", "the tide.")
    heads = [[line(f"{7 + at} TIDES --> 1", 0.03)] for at in range(3)]
    book = [ReadPage(at + 1, page([texts[at]], [], *heads[at]), Contents()) for at in range(3)]
    text = b"".join(DOCUMENT_FORMATS["markdown"].chunks(WORK, book)).decode()
    shown = etree.HTML(MarkdownIt().render(text))
    assert [one.xpath("string()") for one in shown.iter("p")][1:] == [
        "All the ships of the old harbour came in with the tide."
    ]
    root = etree.fromstring(b"".join(DOCUMENT_FORMATS["tei"].chunks(WORK, book)))
    (paragraph,) = root.findall(".//{*}div/{*}p")
    assert [(one.get("n"), one.text, one.tail) for one in paragraph[:2]] == [
        ("2", None, None),
        (None, "8 TIDES --> 1", "came in with "),
    ]


def test_a_hanging_number_opens_its_paragraph():
    layer = page(["12"], [], line("The tide came in.", 0.1, 0.2, size=10))
    chunks = DOCUMENT_FORMATS["markdown"].chunks(WORK, [ReadPage(1, layer, Contents())])
    assert b"\n12 The tide came in.\n" in b"".join(chunks)


@pytest.mark.parametrize("tables", [1, 2])
def test_page_xml_is_valid_and_still_imports_as_its_outlines(pages, tables):
    contents = replace(pages[0].contents, tables=(TABLE,) * tables)
    read = pages[0]._replace(contents=contents, uncorrected=pages[0].uncorrected * tables)
    raster = Raster(1000, 800, orientation=6)
    boxes = {Kind.FOOTNOTE: [raster.stored(FOOT)], Kind.TABLE: [raster.stored(BOX)]}
    outlines = write_page("a.jpg", 1000, 800, boxes)
    filled = with_contents(outlines, read, raster)
    page_schema().assertValid(root := etree.fromstring(filled))
    assert read_regions(filled) == read_regions(outlines)
    cell = root.xpath("//*[*/@comments='corrected']")[0]
    assert (cell[0].get("points")[:7], cell[1][0].get("rowIndex")) == ("400,80 ", "2")
    assert root.findtext(".//*[@id='note_1']/*/{*}Unicode").startswith("In the pilots")
