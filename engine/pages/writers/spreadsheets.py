"""Notes as the rows of a list, and tables as a workbook, a ZIP of CSV files or JSON."""

import json
import tempfile
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import regex

from engine.export import (
    TABLE_FORMATS,
    Cell,
    csv_chunks,
    csv_lines,
    json_chunks,
    saved_chunks,
    text_cell,
)
from engine.packing import zip_chunks
from engine.pages import notes
from engine.pages.contents import Note, Table
from engine.pages.writers.sheets import TABLE_COLUMNS, Place, TableSheet, name_of
from engine.pages.writers.wholes import PLACE_COLUMNS, PREDICTED, Whole

NOTE_COLUMNS = (*PLACE_COLUMNS, "marker", "text", "anchor", "text_source", "origin")
# A workbook is held open by sheets, in our memory and in that of the program that shows it.
MOST_SHEETS = 1000
# Of a document's name in that of a sheet, which has 31 characters in all.
STEM_LENGTH = 14
NARROWEST, WIDEST = 8, 50
HEADER_FILL, CORRECTED_FILL, DOUBTFUL_FILL = "E7E6E6", "DDEFD9", "FFF2CC"


def note_chunks(wholes: Iterable[Whole[Note]], extension: str) -> Iterator[bytes]:
    """In one of TABLE_FORMATS."""
    return TABLE_FORMATS[extension].chunks(NOTE_COLUMNS, map(_note_row, wholes))


def _note_row(whole: Whole[Note]) -> list[Cell]:
    note = notes.join(whole.parts)
    anchor = note.anchor.words if note.anchor else ""
    return [*whole.place, note.marker, note.text, anchor, whole.text_source, PREDICTED]


def _named_sheets(wholes: Iterable[Whole[Table]]) -> Iterator[tuple[str, TableSheet]]:
    """Those that have cells, each with a name that suits a sheet and a file."""
    for count, sheet in enumerate((one for one in map(TableSheet, wholes) if one.cells), 1):
        stem = regex.sub(r"[^\w\p{M}]+", "-", PurePosixPath(sheet.whole.work.path).stem)
        # A spreadsheet counts in UTF-16.
        stem = stem.encode("utf-16-le")[: 2 * STEM_LENGTH].decode("utf-16-le", "ignore")
        yield f"{count}_{stem}_p{sheet.whole.first_page}", sheet


def _csv_zip_chunks(wholes: Iterable[Whole[Table]]) -> Iterator[bytes]:
    """A file a table, in which only text is quoted, and last index.csv."""

    def members() -> Iterator[tuple[str, bytes | Iterable[bytes]]]:
        with tempfile.TemporaryFile() as index:
            for name, sheet in _named_sheets(wholes):
                rows = (
                    [_value(sheet, (r, c)) for c in range(sheet.width)] for r in range(sheet.height)
                )
                yield f"{name}.csv", b"".join(csv_lines(rows, quotes_text=True))
                index.write(json.dumps([f"{name}.csv", *sheet.description]).encode() + b"\n")
            index.seek(0)
            yield "index.csv", csv_chunks(("file", *TABLE_COLUMNS), map(json.loads, index))

    return zip_chunks(members())


def _value(sheet: TableSheet, place: Place) -> str | Decimal:
    number = sheet.numbers.get(place)
    # CSV has no way to say that a number is a percentage, and Decimal writes 0.0000001 as 1E-7.
    if number and not number.is_percent and "E" not in str(number.value):
        return number.value
    return sheet.cells[place].text if place in sheet.cells else ""


def _workbook_chunks(wholes: Iterable[Whole[Table]]) -> Iterator[bytes]:
    """An index, and a sheet a table. The caller keeps to MOST_SHEETS."""
    from openpyxl import Workbook
    from openpyxl.styles import Font
    from openpyxl.worksheet.hyperlink import Hyperlink

    workbook = Workbook(write_only=True)
    index = workbook.create_sheet("Index")
    columns = ("sheet", *TABLE_COLUMNS)
    wide = "sheet", "path", "title", "caption"
    _set_widths(index, [30 if name in wide else len(name) for name in columns])
    index.freeze_panes = "A2"
    index.append([_as_header(text_cell(index, name)) for name in columns])
    for name, sheet in _named_sheets(wholes):
        _fill(workbook.create_sheet(name), sheet)
        link = text_cell(index, name)
        link.hyperlink, link.font = Hyperlink("", location=f"'{name}'!A1"), Font(underline="single")
        said = (text_cell(index, one) if isinstance(one, str) else one for one in sheet.description)
        index.append([link, *said])
    yield from saved_chunks(workbook)


def _fill(worksheet: Any, sheet: TableSheet) -> None:
    from openpyxl.worksheet.cell_range import MultiCellRange

    widths, spans = [0] * sheet.width, []
    for (row, column), cell in sheet.cells.items():
        widths[column] = max(widths[column], len(cell.text) // cell.column_span)
        if (end := (row + cell.row_span - 1, column + cell.column_span - 1)) != (row, column):
            spans.append(f"{name_of((row, column))}:{name_of(end)}")
    _set_widths(worksheet, widths)
    worksheet.merged_cells = MultiCellRange(" ".join(spans))
    if sheet.header_rows:
        worksheet.freeze_panes = name_of((sheet.header_rows, 0))
    for row in range(sheet.height):
        worksheet.append([_cell(worksheet, sheet, (row, column)) for column in range(sheet.width)])
    # Each open sheet holds a file.
    worksheet.close()


def _set_widths(worksheet: Any, lengths: Iterable[int]) -> None:
    for column, length in enumerate(lengths):
        letters = name_of((0, column))[:-1]
        worksheet.column_dimensions[letters].width = min(max(length + 2, NARROWEST), WIDEST)


def _cell(worksheet: Any, sheet: TableSheet, place: Place) -> Any:
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, PatternFill

    if not (own := sheet.cells.get(place)):
        return _as_header(WriteOnlyCell(worksheet)) if place[0] < sheet.header_rows else None
    if number := sheet.numbers.get(place):
        cell = WriteOnlyCell(worksheet, number.amount)
        cell.number_format = number.format
    else:
        cell = text_cell(worksheet, own.text)
        # So that it stays text when it is edited.
        cell.quotePrefix = True
        if len(own.text) > WIDEST:
            cell.alignment = Alignment(wrap_text=True, vertical="top")
    if own.row < sheet.header_rows:
        _as_header(cell)
    if own.is_corrected or own.is_doubtful:
        cell.fill = PatternFill("solid", CORRECTED_FILL if own.is_corrected else DOUBTFUL_FILL)
    return cell


def _as_header(cell: Any) -> Any:
    from openpyxl.styles import Font, PatternFill

    cell.font, cell.fill = Font(bold=True), PatternFill("solid", HEADER_FILL)
    return cell


def _json_chunks(wholes: Iterable[Whole[Table]]) -> Iterator[bytes]:
    rows: Iterator[list[Any]] = (
        [*sheet.description, [_cell_record(sheet, place) for place in sheet.cells]]
        for _, sheet in _named_sheets(wholes)
    )
    return json_chunks((*TABLE_COLUMNS, "cells"), rows)


def _cell_record(sheet: TableSheet, place: Place) -> dict[str, Any]:
    number = sheet.numbers.get(place)
    return vars(sheet.cells[place]) | {"number": float(number.amount) if number else None}


class TableFile(NamedTuple):
    name: str
    media_type: str
    chunks: Callable[[Iterable[Whole[Table]]], Iterator[bytes]]


TABLE_FILES = {
    "csv": TableFile("tables.zip", "application/zip", _csv_zip_chunks),
    "xlsx": TableFile("tables.xlsx", TABLE_FORMATS["xlsx"].media_type, _workbook_chunks),
    "json": TableFile("tables.json", TABLE_FORMATS["json"].media_type, _json_chunks),
}
