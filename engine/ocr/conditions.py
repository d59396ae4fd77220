"""The conditions under which each page was printed and captured, read from a table."""

import re
from collections.abc import Iterator, Mapping, Sequence

from engine.errors import InputError
from engine.export import Cell, csv_chunks
from engine.ocr.languages import language_label
from engine.reading.names import clean_path
from engine.reading.tables import Row, Table, read_table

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

Conditions = dict[str, dict[str, str]]


def condition_label(name: str) -> str:
    return CONDITIONS.get(name) or name.replace("_", " ").capitalize()


def value_label(value: str, condition: str) -> str:
    return language_label(value) if condition == "language" else value


def read_conditions(data: bytes) -> Conditions:
    """For each name in the column "page", its other cells that are filled."""
    table = read_table(data, ["page"], PAGE_ALIASES | ALIASES)
    names = [name for name in table.columns if name != "page"]
    if not 0 < len(names) <= MAX_CONDITIONS:
        raise InputError(
            f"Beside “page”, this table needs 1 to {MAX_CONDITIONS} columns of conditions, such "
            f"as “font”. It has {len(names):,}."
        )
    pages = {page: _filled(row, names, table.columns) for page, row in rows_by_page(table)}
    # "Grey" and "grey", or "300" and "300.0", are one value, spelled as it first was.
    spellings: dict[tuple[str, str], str] = {}
    for cells in pages.values():
        for name, value in cells.items():
            key = re.sub(r"^(\d+)[.,]00?$", r"\1", value.casefold())
            cells[name] = spellings.setdefault((name, key), value)
    return pages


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


def _filled(row: Row, names: Sequence[str], headings: Mapping[str, str]) -> dict[str, str]:
    cells = {name: " ".join(row[name].split()) for name in names if row[name]}
    for name, value in cells.items():
        if max(len(name), len(value)) > MAX_CELL_LENGTH:
            raise row.error(
                f"the cell under “{headings[name][:40]}”, or that heading, is over "
                f"{MAX_CELL_LENGTH} characters. Shorten it."
            )
    return cells
