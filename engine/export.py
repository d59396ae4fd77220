"""Writes a table as CSV, XLSX or JSON, in flat memory, keeping users' text as text."""

import csv
import io
import json
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain
from typing import Any

Cell = str | int | float | bool | None
Rows = Iterable[Sequence[Cell]]

# A dash alone, as tables have for nothing, is none.
FORMULA_START = re.compile(r"(?!-+\Z)\s*[=+\-@]|[\t\r]")
NOT_ALLOWED_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# A spreadsheet would take text such as "_x0041_" for an escaped character.
LIKE_AN_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")
# In UTF-16, as a spreadsheet counts.
CELL_LENGTH = 32_767
SHEET_ROWS = 1_048_575
CHUNK_BYTES = 1 << 16


def csv_chunks(columns: Sequence[str], rows: Rows) -> Iterator[bytes]:
    return csv_lines(chain([columns], rows))


def csv_lines(
    rows: Iterable[Sequence[Cell | Decimal]], *, quotes_text: bool = False
) -> Iterator[bytes]:
    # The byte order mark tells Excel that the file is UTF-8.
    buffer = io.StringIO("\ufeff")
    buffer.seek(1)
    writer = csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC if quotes_text else csv.QUOTE_MINIMAL)
    for row in rows:
        writer.writerow(map(_defused, row))
        if buffer.tell() > CHUNK_BYTES:
            yield buffer.getvalue().encode()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue().encode()


def _defused(cell: Cell | Decimal) -> Cell | Decimal:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and FORMULA_START.match(cell) else cell


@dataclass(frozen=True)
class Sheet:
    title: str
    columns: Sequence[str]
    rows: Rows
    # Of the columns, in characters. With them, longer text wraps.
    widths: Sequence[int] = ()


def xlsx_chunks(columns: Sequence[str], rows: Rows) -> Iterator[bytes]:
    return workbook_chunks([Sheet("Sheet", columns, rows)])


def workbook_chunks(tables: Iterable[Sheet]) -> Iterator[bytes]:
    """A table that is too long for one sheet goes on in another."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment
    from openpyxl.utils import get_column_letter

    wrapped = Alignment(wrap_text=True, vertical="top")

    def typed(value: Cell) -> object:
        if isinstance(value, str):
            cell = text_cell(sheet, value)
        elif table.widths:
            cell = WriteOnlyCell(sheet, value)
        else:
            return value
        if table.widths:
            cell.alignment = wrapped
        return cell

    def lay_out() -> None:
        for number, width in enumerate(table.widths, 1):
            sheet.column_dimensions[get_column_letter(number)].width = width
        sheet.append(list(map(typed, table.columns)))

    workbook = Workbook(write_only=True)
    for table in tables:
        sheet = workbook.create_sheet(table.title)
        lay_out()
        for number, row in enumerate(table.rows):
            if number and number % SHEET_ROWS == 0:
                sheet = workbook.create_sheet(table.title)
                lay_out()
            sheet.append(list(map(typed, row)))
    yield from saved_chunks(workbook)


def saved_chunks(workbook: Any) -> Iterator[bytes]:
    with tempfile.TemporaryFile() as file:
        workbook.save(file)
        file.seek(0)
        yield from iter(lambda: file.read(CHUNK_BYTES), b"")


def text_cell(sheet: Any, text: str) -> Any:
    """For a sheet that is only written. It is never a formula."""
    from openpyxl.cell import WriteOnlyCell

    cell = WriteOnlyCell(sheet, _cell_text(text))
    cell.data_type = "s"
    return cell


def xml_text(text: str) -> str:
    """With a replacement character for each that XML cannot hold."""
    return NOT_ALLOWED_IN_XML.sub("\ufffd", text)


def _cell_text(text: str) -> str:
    written = LIKE_AN_ESCAPE.sub("_x005F_", xml_text(text))
    units = written.encode("utf-16-le")
    if len(units) <= 2 * CELL_LENGTH:
        return written
    mark = f"… [Cut to fit a cell. Export as CSV or JSON for all {len(text):,} characters.]"
    return units[: 2 * (CELL_LENGTH - len(mark))].decode("utf-16-le", "ignore") + mark


def json_chunks(columns: Sequence[str], rows: Rows) -> Iterator[bytes]:
    yield b"["
    for number, row in enumerate(rows):
        record = json.dumps(dict(zip(columns, row, strict=True)), ensure_ascii=False)
        yield f"{',' if number else ''}\n{record}".encode()
    yield b"\n]\n"


@dataclass(frozen=True)
class TableFormat:
    media_type: str
    chunks: Callable[[Sequence[str], Rows], Iterator[bytes]]


TABLE_FORMATS = {
    "csv": TableFormat("text/csv; charset=utf-8", csv_chunks),
    "xlsx": TableFormat(
        "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", xlsx_chunks
    ),
    "json": TableFormat("application/json", json_chunks),
}
