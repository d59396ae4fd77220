"""Reads the cells of an XLSX workbook as the text that a spreadsheet shows."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from engine import limits
from engine.errors import InputError
from engine.reading.archives import ZIP_ERRORS
from engine.reading.text import storable

# A sheet's XML is several times the size of the same table as CSV.
UNPACKED_BYTES = 8 * limits.TEXT_BYTES
SHEET_ROWS = 1_048_576
# Each is a UTF-16 code unit, such as _x000D_ for a carriage return.
ESCAPES = re.compile("(?:_x[0-9A-Fa-f]{4}_)+")
LINE_END = re.compile(r"\r\n?")
# openpyxl passes on whatever its parsers raise; their XML errors are SyntaxErrors.
WORKBOOK_ERRORS = (*ZIP_ERRORS, LookupError, OSError, RuntimeError, SyntaxError, TypeError)


def read_sheets(data: bytes) -> Iterator[Iterator[tuple[int, list[str]]]]:
    """Each visible sheet, as its rows' numbers and cells."""
    with _refusing_damage(), warnings.catch_warnings(action="ignore"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > UNPACKED_BYTES:
                raise InputError(
                    f"This workbook unpacks to over {UNPACKED_BYTES // limits.MIB} MB. Split it."
                )
        workbook = _load(data)
    return (_rows(sheet) for sheet in workbook.worksheets if sheet.sheet_state == "visible")


def _load(data: bytes) -> Any:
    # Late, since openpyxl is slow to import.
    from openpyxl.cell.text import Text
    from openpyxl.reader.excel import ExcelReader
    from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS
    from openpyxl.xml.functions import iterparse

    class Reader(ExcelReader):
        def read_strings(self) -> None:
            """openpyxl's own drops the mark that tells the text "_x0041_" from an escaped A."""
            if part := self.package.find(SHARED_STRINGS):
                with self.archive.open(part.PartName.lstrip("/")) as source:
                    for _, node in iterparse(source):
                        if node.tag == f"{{{SHEET_MAIN_NS}}}si":
                            self.shared_strings.append(Text.from_tree(node).content)
                            node.clear()

    reader = Reader(io.BytesIO(data), read_only=True, data_only=True)
    reader.read()
    return reader.wb


def _rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    # Many programs state a wrong size, which would cut the table short.
    sheet.reset_dimensions()
    cell_count = 0
    with _refusing_damage():
        for number, cells in enumerate(sheet.iter_rows(), start=1):
            if number > SHEET_ROWS:
                raise InputError("This workbook has more rows than a sheet can. Save it again.")
            cell_count += len(cells)
            if cell_count > limits.SHEET_CELLS:
                raise InputError(
                    f"This sheet has more than {limits.SHEET_CELLS:,} cells, with the empty ones. "
                    "Delete its unused columns, or save it as CSV."
                )
            yield number, ["" if cell.value is None else _shown(cell) for cell in cells]


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, int | float) and not isinstance(value, bool):
        # A format of zeros is how a spreadsheet keeps an identifier such as 0042.
        padded = re.fullmatch("0+", cell.number_format or "")
        return f"{value:.15g}".zfill(len(padded[0]) if padded else 0)
    return storable(LINE_END.sub("\n", ESCAPES.sub(_unescaped, str(value))))


def _unescaped(escapes: re.Match[str]) -> str:
    return bytes.fromhex(re.sub("[_x]", "", escapes[0])).decode("utf-16-be", "replace")


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except WORKBOOK_ERRORS:
        raise InputError(
            "This is not an XLSX workbook, or it is damaged. Save the table as CSV or XLSX."
        ) from None
