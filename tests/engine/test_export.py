import csv
import io
import json

import openpyxl

from engine import export

COLUMNS = ["text", "number"]
ROWS = [["=1+1 and other sums", -1.5], ["0042", 3], ["NA", None], ['Œuvres, "क्षेत्र"\nend', 0]]


def written(extension, rows=ROWS):
    return b"".join(export.TABLE_FORMATS[extension].chunks(COLUMNS, iter(rows)))


def test_csv_defuses_formulas_but_not_numbers():
    rows = list(csv.reader(io.StringIO(written("csv").decode("utf-8-sig"), newline="")))
    assert rows[:3] == [COLUMNS, ["'=1+1 and other sums", "-1.5"], ["0042", "3"]]
    assert rows[4][0] == ROWS[3][0]


def test_csv_leaves_a_dash_that_stands_for_nothing():
    assert written("csv", [["-", "--"], ["-A1", "--1"]]).split()[1:] == [b"-,--", b"'-A1,'--1"]


def test_a_long_csv_loses_no_row_between_chunks():
    lines = written("csv", [[f"row {n}", n] for n in range(20_000)]).decode().splitlines()
    assert lines[1:] == [f"row {n},{n}" for n in range(20_000)]


def test_xlsx_keeps_text_as_text():
    sheet = openpyxl.load_workbook(io.BytesIO(written("xlsx", [*ROWS, ["a\fb", 1]]))).active
    assert [[cell.value for cell in row] for row in sheet] == [COLUMNS, *ROWS, ["a\ufffdb", 1]]
    assert {cell.data_type for cell in sheet["A"]} == {"s"}


def test_xlsx_goes_on_in_a_new_sheet_when_one_is_full(monkeypatch):
    monkeypatch.setattr(export, "SHEET_ROWS", 3)
    workbook = openpyxl.load_workbook(io.BytesIO(written("xlsx")))
    assert [sheet.max_row for sheet in workbook] == [4, 2]


def test_json_is_a_list_of_records():
    assert json.loads(written("json")) == [dict(zip(COLUMNS, row, strict=True)) for row in ROWS]
    assert json.loads(written("json", [])) == []
