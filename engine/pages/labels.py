"""Reads a labelled set of pages: a table of labels, with the files that it names beside it."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from engine.errors import InputError
from engine.geometry import Box
from engine.pages.detection import measure
from engine.pages.features import PageFeatures
from engine.pages.model import Kind
from engine.reading.documents import open_file
from engine.reading.tables import Row, Table, read_table

LABEL_TABLES = ("labels.csv", "labels.tsv", "labels.xlsx")
REGION_TABLE = "regions.csv"
FILE_FOLDERS = ("", "images")
ALIASES = {"filename": "file", "file_name": "file", "footnotes": "footnote", "group": "book"}
WORDS = {"true": 1, "yes": 1, "y": 1, "false": 0, "no": 0, "n": 0}

# A file and a page number, which is None if the table gives none.
PageKey = tuple[Path, int | None]


@dataclass(frozen=True)
class LabelledPage:
    path: Path
    number: int | None
    book: str
    footnote: bool
    # Around all the page's notes, where that is known.
    box: Box | None = None


def read_labelled_pages(data: Path) -> list[LabelledPage]:
    """`data` is a table of labels, or a folder that holds one and perhaps a table of regions."""
    path = _label_table(data) if data.is_dir() else data
    regions = data / REGION_TABLE
    boxes = _read_boxes(regions) if regions.is_file() else {}
    pages: dict[PageKey, LabelledPage] = {}
    with _table(path, ["file", "footnote"]) as table:
        for row in table.rows:
            key = _page_key(table, row, path.parent)
            page = LabelledPage(*key, row["book"] or str(key[0]), _answer(row), boxes.get(key))
            if pages.setdefault(key, page) != page:
                raise row.error(f"“{row['file']}” is labelled differently above. Keep one row.")
    return list(pages.values())


def measure_labelled_page(page: LabelledPage) -> PageFeatures | None:
    with open_file(page.path) as document:
        if page.number is None and document.page_count > 1:
            raise InputError("This file has several pages. Say which in a “page” column.")
        number = page.number or 1
        if number > document.page_count:
            raise InputError(f"This file has no page {number}. Correct the “page” column.")
        return measure(document, number - 1)


def _label_table(folder: Path) -> Path:
    for name in LABEL_TABLES:
        if (folder / name).is_file():
            return folder / name
    raise InputError(f"{folder} has no labels.csv. Add one with the columns file, book, footnote.")


@contextmanager
def _table(path: Path, columns: list[str]) -> Iterator[Table]:
    """A refusal inside the block names the table."""
    try:
        yield read_table(path.read_bytes(), columns, ALIASES)
    except OSError as error:
        raise InputError(f"{path.name} cannot be read: {error.strerror}.") from None
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None


def _read_boxes(path: Path) -> dict[PageKey, Box]:
    boxes = defaultdict(list)
    with _table(path, ["file", "kind", *Box._fields]) as table:
        for row in table.rows:
            kind = row["kind"].casefold()
            if kind not in list(Kind):
                raise row.error(f"“kind” must be footnote or table, not “{row['kind']}”.")
            if kind == Kind.FOOTNOTE:
                boxes[_page_key(table, row, path.parent)].append(_box(table, row))
    return {key: Box.around(on_page) for key, on_page in boxes.items()}


def _box(table: Table, row: Row) -> Box:
    edges = [edge for name in Box._fields if (edge := table.number(row, name)) is not None]
    if len(edges) < len(Box._fields) or not all(0 <= edge <= 1 for edge in edges):
        raise row.error("give x0, y0, x1 and y1 as fractions of the page, from 0 to 1.")
    return Box(*edges)


def _page_key(table: Table, row: Row, folder: Path) -> PageKey:
    number = table.whole_number(row, "page")
    if number is not None and number < 1:
        raise row.error("pages are numbered from 1.")
    for inner in FILE_FOLDERS:
        if (path := folder / inner / row["file"].replace("\\", "/")).is_file():
            return path, number
    raise row.error(f"there is no file “{row['file']}”. Put it beside the table or in images/.")


def _answer(row: Row) -> bool:
    answer: float | None = WORDS.get(row["footnote"].casefold())
    with suppress(ValueError):
        answer = float(row["footnote"].replace(",", "."))
    if answer not in (0, 1):
        raise row.error(f"“footnote” must be 1 or 0 (or yes or no), not “{row['footnote']}”.")
    return answer == 1
