import io
import zipfile

import pytest

from engine.export import CELL_LENGTH, xlsx_chunks
from engine.reading.tables import read_table
from engine.reading.workbooks import read_sheets
from tests.generated import zip_of
from tests.support import CASES

ESCAPES = CASES / "reported/xlsx-escapes/escapes.xlsx"


def first_cell(data):
    return list(next(read_sheets(data)))[1][1][0]


def exported(text):
    return b"".join(xlsx_chunks(["title"], [[text]]))


def with_shared_string(written):
    """As Excel stores text."""
    with zipfile.ZipFile(io.BytesIO(exported("x"))) as package:
        parts = {name: package.read(name).decode() for name in package.namelist()}
    namespace = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    parts["xl/sharedStrings.xml"] = f"<sst {namespace}><si><t>{written}</t></si></sst>"
    parts["xl/worksheets/sheet1.xml"] = (
        f'<worksheet {namespace}><sheetData><row r="2"><c r="A2" t="s"><v>0</v></c></row>'
        "</sheetData></worksheet>"
    )
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace(
        "</Types>", f'<Override PartName="/xl/sharedStrings.xml" ContentType="{kind}"/></Types>'
    )
    return zip_of(parts)


def test_an_escaped_line_break_is_a_line_break():
    assert read_table(ESCAPES.read_bytes(), ["title"]).rows[0]["title"] == "one\ntwo"


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("a_x0009_b_x000d_c", "a\tb\nc"),
        ("_xD834__xDD1E_", "\U0001d11e"),
        ("scan_x005F_x1024_.tif", "scan_x1024_.tif"),
        ("_x0000__xD834_", "\ufffd\ufffd"),
    ],
)
def test_escapes_are_read_once(written, text):
    assert first_cell(with_shared_string(written)) == text


@pytest.mark.parametrize("text", ["scan_x1024_x0041_.tif", "a" * CELL_LENGTH], ids=len)
def test_exported_text_is_read_back_as_it_was(text):
    assert first_cell(exported(text)) == text


@pytest.mark.parametrize("text", ["a" * 40_000, "\U0001d11e" * 20_000], ids=len)
def test_text_too_long_for_a_cell_says_that_it_was_cut(text):
    cell = first_cell(exported(text))
    assert cell.startswith(text[:16_000])
    assert cell.endswith(f"for all {len(text):,} characters.]")
    assert len(cell.encode("utf-16-le")) <= 2 * CELL_LENGTH
