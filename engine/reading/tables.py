"""Reads a table from CSV, TSV or XLSX as people save it. Every cell is text until asked for."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from engine import limits
from engine.errors import InputError
from engine.reading.formats import HEAD_BYTES, OLD_OFFICE_SIGNATURE, format_of
from engine.reading.numbers import decimal_mark_of, parse_number
from engine.reading.text import decode
from engine.reading.workbooks import read_sheets

# A tie goes to the first, so the commas in a table of one column stay in its text.
SEPARATORS = "\t,;|"
# How far down the header may stand, under titles and notes.
HEADER_SEARCH_ROWS = 50
# What engine.export puts before text that a spreadsheet would run.
FORMULA_GUARD = re.compile(r"^'(?=[=+\-@])")

# Other headings for a column that names files, the most telling first.
FILE_ALIASES = dict.fromkeys(
    ("path", "filename", "file_name", "name", "document", "sha256", "checksum"), "file"
)

# A row's line number and its cells.
RawRow = tuple[int, list[str]]


class QuotingError(InputError):
    """With the wrong separator, a good table gives this too."""


class HeaderError(InputError):
    """The table is not of the kind that was looked for."""


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        """The cell without outer spaces; empty if the table has no such column."""
        return self.cells.get(column, "")

    def error(self, problem: str) -> InputError:
        return InputError(f"Line {self.line}: {problem}")


@dataclass(frozen=True)
class Table:
    # Each column's name (see `column_name`), with its heading as it was typed.
    columns: dict[str, str]
    rows: list[Row]
    # As it is shown to the user: a text encoding, or "XLSX".
    encoding: str
    # The decimal mark to assume in a column whose own numbers do not show it.
    usual_mark: str = "."
    # The columns, from 1, that have something in them and no heading.
    unheaded: Sequence[int] = ()
    _marks: dict[str, str | None] = field(default_factory=dict, repr=False, compare=False)

    def unused_columns(self, *used: str) -> list[str]:
        """What a reader of just these columns leaves behind, named as the user would know it."""
        headings = [heading for name, heading in self.columns.items() if name not in used]
        return headings + [f"column {place} (no heading)" for place in self.unheaded]

    def number(self, row: Row, column: str) -> float | None:
        """A number with a decimal point or comma; None for an empty cell."""
        if not row[column]:
            return None
        if column not in self._marks:
            self._marks[column] = decimal_mark_of(other[column] for other in self.rows)
        usual = self.usual_mark if self.usual_mark in row[column] else None
        try:
            return parse_number(row[column], self._marks[column] or usual)
        except InputError as error:
            raise row.error(f"in the column “{self.columns[column]}”, {error}") from None

    def whole_number(self, row: Row, column: str) -> int | None:
        number = self.number(row, column)
        if number is not None and not number.is_integer():
            raise row.error(f"“{row[column]}” under “{self.columns[column]}” must be whole.")
        return None if number is None else int(number)


def read_table(
    data: bytes,
    required: Sequence[str],
    aliases: Mapping[str, str] | None = None,
    encoding: str = "",
    one_of: Sequence[str] = (),
) -> Table:
    """The rows under the first header that has the `required` columns, with all its columns.

    `aliases` maps other names that people give a column to ours: {"filename": "file"}.
    The header must also have `one_of` those columns, if any are given.
    """
    if len(data) > limits.TEXT_BYTES:
        raise InputError(f"This table is over {limits.TEXT_BYTES // limits.MIB} MB. Split it.")
    if not data.strip():
        raise InputError("This file is empty. Save the table again.")
    header = Header(required, aliases or {}, one_of)
    file_format = format_of(data[:HEAD_BYTES])
    if file_format == "ZIP":
        from engine.reading.isolation import read_isolated  # Late: text needs no subprocess.

        # The web process reads tables, and a small workbook can unpack to gigabytes of XML.
        return read_isolated("workbook", _read_workbook, data, header)
    if data.startswith(OLD_OFFICE_SIGNATURE):
        raise InputError("This workbook is old or has a password. Save it as CSV or XLSX.")
    if data.startswith(b"%PDF"):
        raise InputError("This is a PDF, not CSV or XLSX. Save the table from a spreadsheet.")
    return _read_text(data, header, encoding)


def column_name(heading: str) -> str:
    """What a heading is known by: " Catalogue ID" is "catalogue_id"."""
    return re.sub(r"[\s_-]+", "_", heading.casefold()).strip("_#*:\ufeff")


@dataclass(frozen=True)
class Header:
    """Recognises the header row."""

    required: Sequence[str]
    aliases: Mapping[str, str]
    one_of: Sequence[str] = ()

    def names(self, cells: list[str]) -> list[str]:
        """Of several headings that could mean one column, the earliest alias does."""
        names = [column_name(cell) for cell in cells]
        for alias, ours in self.aliases.items():
            if ours not in names:
                names = [ours if name == alias else name for name in names]
        return names

    def find(self, rows: Iterator[RawRow]) -> list[str]:
        """The header's cells, or none. `rows` is left at the row after it."""
        for _, cells in islice(rows, HEADER_SEARCH_ROWS):
            names = set(self.names(cells))
            if set(self.required) <= names and (not self.one_of or names & set(self.one_of)):
                return cells
        return []

    def missing(self) -> InputError:
        wanted = ", ".join(f"“{name}”" for name in self.one_of or self.required)
        which = "one of these" if self.one_of else "these"
        return HeaderError(
            f"This table needs a header row with {which} columns: {wanted}. Add one."
        )


def _read_workbook(data: bytes, header: Header) -> Table:
    for sheet in read_sheets(data):
        rows = _filled(sheet)
        if headings := header.find(rows):
            columns, body, unheaded = _under_header(headings, rows, header, ragged=True)
            return Table(columns, body, "XLSX", unheaded=unheaded)
    raise header.missing()


def _read_text(data: bytes, header: Header, encoding: str) -> Table:
    decoded = decode(data, encoding)

    def header_width(separator: str) -> int:
        with suppress(QuotingError):
            return len(header.find(_filled(_split(decoded.text, separator, strict=False))))
        return 0

    separator = max(SEPARATORS, key=header_width)
    if not header_width(separator):
        raise header.missing()
    _refuse_far_too_many_rows(decoded.text, separator)
    rows = _filled(_split(decoded.text, separator, strict=True))
    columns, body, unheaded = _under_header(header.find(rows), rows, header, ragged=False)
    # Spreadsheets separate cells with semicolons where the comma is the decimal mark.
    return Table(columns, body, decoded.encoding, "," if separator == ";" else ".", unheaded)


def _refuse_far_too_many_rows(text: str, separator: str) -> None:
    """Counting rows takes a twentieth of the time of reading them, and no memory."""
    most = limits.TABLE_ROWS + HEADER_SEARCH_ROWS
    if text.count("\n") + text.count("\r") >= most:
        with suppress(csv.Error):  # Reading names the line.
            if next(islice(filter(any, _reader(text, separator, strict=True)), most, None), None):
                raise _too_many_rows()


def _too_many_rows() -> InputError:
    return InputError(f"This table has more than {limits.TABLE_ROWS:,} rows. Split it.")


def _reader(text: str, separator: str, *, strict: bool) -> Any:
    lines = io.StringIO(text, newline=None)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _split(text: str, separator: str, *, strict: bool) -> Iterator[RawRow]:
    reader = _reader(text, separator, strict=strict)
    line = 1
    try:
        for cells in reader:
            if len(cells) > limits.TABLE_COLUMNS:
                raise InputError(
                    f"Line {line} has more than {limits.TABLE_COLUMNS:,} columns. "
                    "Save the table with each row on a line of its own."
                )
            if any(cells):
                yield line, [FORMULA_GUARD.sub("", cell) for cell in cells]
            line = reader.line_num + 1
    except csv.Error:
        raise QuotingError(
            f"Line {line}: a cell opens with a quotation mark and does not end with one, or is "
            f"over {csv.field_size_limit():,} characters. Put the whole cell in quotation marks "
            "and double those inside it."
        ) from None


def _filled(rows: Iterable[RawRow]) -> Iterator[RawRow]:
    for line, raw in rows:
        cells = [cell and unicodedata.normalize("NFC", cell.strip()) for cell in raw]
        if any(cells):
            yield line, cells


def _under_header(
    headings: list[str], rows: Iterator[RawRow], header: Header, *, ragged: bool
) -> tuple[dict[str, str], list[Row], list[int]]:
    """`ragged` allows notes beside the table, which in a text file mean a stray separator."""
    names = header.names(headings)
    places = {name: place for place, name in enumerate(names) if name}
    for place, name in enumerate(names):
        if name and places[name] != place:
            raise InputError(f"Two columns are headed “{headings[place]}”. Rename or remove one.")
    body: list[Row] = []
    headed, unheaded = set(places.values()), set()
    for line, cells in rows:
        if cells == headings:  # Tables that were joined end to end repeat it.
            continue
        row = Row(line, {name: cell for name, cell in zip(names, cells, strict=False) if name})
        if not ragged and (extra := next(filter(None, cells[len(names) :]), None)):
            raise row.error(
                f"“{extra}” lies beyond the last column. "
                "Put quotation marks around any cell that holds the separator."
            )
        if not ragged and len(cells) == 1 < len(header.required):
            raise row.error(f"“{cells[0][:40]}” is not a row of the table. Complete or remove it.")
        if len(body) == limits.TABLE_ROWS:
            raise _too_many_rows()
        if any(row.cells.values()):
            body.append(row)
        if len(cells) > len(headed) or "" in names:
            unheaded |= {at + 1 for at, cell in enumerate(cells) if cell and at not in headed}
    if not body:
        raise InputError("This table has a header but no rows. Add them and save it again.")
    return {name: headings[place] for name, place in places.items()}, body, sorted(unheaded)
