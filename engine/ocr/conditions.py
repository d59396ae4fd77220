"""The conditions under which each page was printed and captured, read from a table."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from engine.errors import InputError
from engine.export import Cell, csv_chunks
from engine.reading.names import clean_path
from engine.reading.tables import Row, Table, column_name, read_table
from engine.reading.text import storable
from engine.text.languages import language_label

# The testing strategy's conditions and their labels. A team may add any other.
CONDITIONS = {
    "device": "Device",
    "resolution": "Resolution",
    "colour_mode": "Colour mode",
    "format": "Format",
    "quality": "Quality",
    "source": "Source",
    "paper": "Paper",
    "date": "Date",
    "publisher": "Publisher",
    "print_technology": "Print technology",
    "columns": "Columns",
    "font": "Font",
    "size": "Size",
    "language": "Language",
}
ALIASES = {
    "dpi": "resolution",
    "color_mode": "colour_mode",
    "device_type": "device",
    "font_size": "size",
    "image_format": "format",
    "printing_technology": "print_technology",
    "publication_date": "date",
}
PAGE_ALIASES = dict.fromkeys(("name", "page_name", "file", "filename", "file_name"), "page")
MAX_CONDITIONS = 100
MAX_CELL_LENGTH = 200

NAMES_SHOWN = 100
# A report's export has these columns, and each condition in a column with this prefix.
REPORT_COLUMNS = {"truth_chars", "char_errors"}
REPORT_PREFIX = "condition_"

Conditions = dict[str, dict[str, str]]
Value = TypeVar("Value")


@dataclass(frozen=True)
class PageTable(Generic[Value]):
    """What a table says of each name in its column "page"."""

    rows: dict[str, Value]
    # Sentences on what was not taken from it.
    notes: list[str]


def listed(heading: str, names: Sequence[str], most: int = NAMES_SHOWN) -> list[str]:
    """A note that names these, if there are any."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return [f"{heading}: {', '.join(names[:most])}{more}."] if names else []


def condition_label(name: str) -> str:
    return CONDITIONS.get(name) or name.replace("_", " ").capitalize()


def value_label(value: str, condition: str) -> str:
    return language_label(value) if condition == "language" else value


def value_key(value: str) -> str:
    """Equal for spellings of one value: "Grey" and "grey", or "300" and "300.0"."""
    return re.sub(r"^(\d+)[.,]00?$", r"\1", value.casefold())


def read_conditions(data: bytes, encoding: str = "") -> PageTable[dict[str, str]]:
    """For each name in the column "page", its other cells that are filled.

    Of our own exports of pages, only the conditions are taken, and not the figures beside them.
    """
    table = read_table(data, ["page"], PAGE_ALIASES | ALIASES, encoding)
    names = {column: column for column in table.columns if column != "page"}
    is_page_list = {"id", "problem", "conditions"} <= names.keys()
    if is_page_list:
        names = {"conditions": "conditions"}
    elif names.keys() >= REPORT_COLUMNS:
        names = {c: c.removeprefix(REPORT_PREFIX) for c in names if c.startswith(REPORT_PREFIX)}
    if not 0 < len(names) <= MAX_CONDITIONS:
        raise InputError(
            f"Beside “page”, this table needs 1 to {MAX_CONDITIONS} columns of conditions, such "
            f"as “font”. It has {len(names):,}."
        )
    pages = {
        page: _filled(row, _nested(row) if is_page_list else {n: row[c] for c, n in names.items()})
        for page, row in rows_by_page(table)
    }
    spellings: dict[tuple[str, str], str] = {}
    for cells in pages.values():
        for name, value in cells.items():
            cells[name] = spellings.setdefault((name, value_key(value)), value)
    return PageTable(pages, listed("Columns not used", table.unused_columns("page", *names)))


def conditions_table(pages: Mapping[str, Mapping[str, str]]) -> bytes:
    """The CSV that `read_conditions` reads."""
    names = list(dict.fromkeys(name for values in pages.values() for name in values))
    rows = ([page, *(_cell(values.get(name)) for name in names)] for page, values in pages.items())
    return b"".join(csv_chunks(["page", *names], rows))


def _cell(value: str | None) -> Cell:
    # As text, a negative skew would be guarded like a formula.
    if value and re.fullmatch(r"-(0|[1-9][0-9]{0,5})(\.[0-9]{0,2}[1-9])?", value):
        return float(value) if "." in value else int(value)
    return value


def rows_by_page(table: Table) -> Iterator[tuple[str, Row]]:
    """Each row with the page that it names. A row may be repeated, but not contradicted."""
    seen: dict[str, Row] = {}
    for row in table.rows:
        if not row["page"]:
            raise row.error("this row names no page. Fill in the name or remove the row.")
        page = clean_path(row["page"])
        first = seen.setdefault(page.casefold(), row)
        if first is row:
            yield page, row
        elif first.cells != row.cells:
            raise row.error(f"“{page}” is also on line {first.line}. Keep one of the two rows.")


def _nested(row: Row) -> dict[str, str]:
    match _as_json(row["conditions"] or "{}"):
        case dict(cells) if all(isinstance(value, str) for value in cells.values()):
            return {column_name(storable(name)): storable(value) for name, value in cells.items()}
    raise row.error('write “conditions” like {"font": "Fraktur"}, or give each its own column.')


def _as_json(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _filled(row: Row, given: Mapping[str, str]) -> dict[str, str]:
    cells = {name: " ".join(value.split()) for name, value in given.items() if name and value}
    for name, value in cells.items():
        if max(len(name), len(value)) > MAX_CELL_LENGTH:
            raise row.error(
                f"the cell under “{name[:40]}”, or that heading, is over "
                f"{MAX_CELL_LENGTH} characters. Shorten it."
            )
    return cells
