import datetime
import io

import pytest
from openpyxl import Workbook

from engine import limits
from engine.errors import InputError
from engine.export import TABLE_FORMATS
from engine.reading.tables import read_table
from tests.support import AWKWARD


def cells(data, required=("file",), **options):
    data = data.encode() if isinstance(data, str) else data
    return [row.cells for row in read_table(data, required, **options).rows]


def numbers(text):
    table = read_table(text.encode(), ["n"])
    return [table.number(row, "n") for row in table.rows]


def saved(workbook):
    stream = io.BytesIO()
    workbook.save(stream)
    return stream.getvalue()


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_any_common_separator_and_line_end_is_read(separator, line_end):
    text = f'file{separator}note{line_end}a.pdf{separator}"1,2;3|4"{line_end}'
    assert cells(text) == [{"file": "a.pdf", "note": "1,2;3|4"}]


def test_title_empty_rows_and_repeated_header_are_passed_over():
    text = "Box 4; second shelf\n\n File , Catalogue ID,\na,1,\n,,\n File , Catalogue ID,\nb,2\n"
    table = read_table(text.encode(), ["file"])
    assert table.columns == {"file": "File", "catalogue_id": "Catalogue ID"}
    assert [(row.line, row["file"], row["catalogue_id"]) for row in table.rows] == [
        (4, "a", "1"),
        (7, "b", "2"),
    ]


def test_commas_in_a_table_of_one_column_are_text():
    assert cells("file\nPiers, quays.pdf\n") == [{"file": "Piers, quays.pdf"}]


def test_alias_names_a_column_unless_the_table_has_both():
    aliases = {"name": "file"}
    assert cells("Name\na\n", aliases=aliases) == [{"file": "a"}]
    assert cells("name,file\na,b\n", aliases=aliases) == [{"name": "a", "file": "b"}]


def test_encoding_is_reported():
    table = read_table((AWKWARD / "fragments-unicode-text.txt").read_bytes(), ["text"])
    assert table.encoding.lower().startswith("utf-16")


@pytest.mark.parametrize("table_format", ["csv", "xlsx"])
def test_our_exports_read_back_as_the_same_text(table_format):
    texts = ["NA", "0042", "=1+1", "-3", "two\nlines", "'Tis", "क्\u200dष"]
    data = b"".join(TABLE_FORMATS[table_format].chunks(["file"], [[text] for text in texts]))
    assert [row["file"] for row in cells(data)] == texts


def test_workbook_cells_read_as_shown_from_the_sheet_with_the_header():
    workbook = Workbook()
    workbook.active.append(["Notes on this box"])
    sheet = workbook.create_sheet()
    sheet.append(["Box 4"])
    sheet.append(["File", "Year", "Seconds", "Day"])
    sheet.append([42, 1902.0, 0.1 + 0.2, datetime.date(1902, 3, 4), "a note beside the table"])
    sheet["A3"].number_format = "0000"
    assert cells(saved(workbook)) == [
        {"file": "0042", "year": "1902", "seconds": "0.3", "day": "1902-03-04"}
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("n;m\n0,5\n1,250\n;x\n", [0.5, 1.25, None]),
        ("n\tm\n1,250\n0.5\n", [1250, 0.5]),
        ("n,m\n1\n1.250\n", [1, 1.25]),
        ("n;m\n1\n1,250\n", [1, 1.25]),
        ("n;m\n1.234,5\n1 234,5\n−2\n1e-3\n", [1234.5, 1234.5, -2, 0.001]),
    ],
)
def test_a_columns_own_numbers_show_its_decimal_mark(text, expected):
    assert numbers(text) == expected


@pytest.mark.parametrize("value", ["1.250", "nan", "1e999", "3 s", "1,2,3"])
def test_ambiguous_or_wrong_number_is_refused_with_its_line_and_value(value):
    with pytest.raises(InputError, match=f"Line 3: .*“{value}”"):
        numbers(f"n;m\n1;x\n{value};x\n")


def test_whole_number_refuses_a_fraction():
    table = read_table(b"n\n2.0\n2.5\n", ["n"])
    assert table.whole_number(table.rows[0], "n") == 2
    with pytest.raises(InputError, match=r"Line 3: “2\.5”"):
        table.whole_number(table.rows[1], "n")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (b"name,year\na,1\n", "header row with these columns: “file”"),
        (b"file,year\n", "no rows"),
        (b"file,File\na,b\n", "Two columns"),
        (b"file,year\na,1\nb, c,2\n", "Line 3: “2” lies beyond"),
        (b'file,year\n"a,1\nb,2\n', "Line 2: .* quotation mark"),
        (b"\xd0\xcf\x11\xe0" + bytes(100), "Save it as CSV or XLSX"),
        ((AWKWARD / "clean.pdf").read_bytes(), "not CSV or XLSX"),
        ((AWKWARD / "volume.zip").read_bytes(), "not an XLSX workbook"),
        (saved(Workbook())[:900], "damaged"),
    ],
    ids=range(10),
)
def test_bad_table_is_refused_with_the_cause(data, message):
    with pytest.raises(InputError, match=message):
        cells(data)


def test_table_past_the_row_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "TABLE_ROWS", 2)
    assert len(cells("file\na\nb\n")) == 2
    with pytest.raises(InputError, match="more than 2 rows"):
        cells("file\na\nb\nc\n")


def test_the_columns_that_a_reader_leaves_are_named_as_they_were_typed():
    data = b"File Name,Title ,,year,\na.pdf,Tides,x,1900,\n"
    table = read_table(data, ["file"], {"file_name": "file"})
    assert table.unused_columns("file", "year") == ["Title", "column 3 (no heading)"]
