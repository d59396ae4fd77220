"""Reads tables that say which pages have footnotes, tables or illustrations, and where."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

from engine.errors import InputError
from engine.geometry import Box
from engine.pages.findings import Kind
from engine.reading.tables import FILE_ALIASES, Row, Table, read_table

LABEL_TABLES = ("labels.csv", "labels.tsv", "labels.xlsx")
FILE_FOLDERS = ("", "images")
ALIASES = {
    **FILE_ALIASES,
    "page_number": "page",
    "page_no": "page",
    "footnotes": "footnote",
    "tables": "table",
    "illustrations": "illustration",
    "group": "book",
}
# As our export of regions gives a box: on the image as it is stored.
PIXEL_COLUMNS = ("x0_px", "y0_px", "x1_px", "y1_px", "image_width_px", "image_height_px")
# Our export of pages repeats the model's guesses in these, which shows whether a row was edited.
GUESS_COLUMNS = {kind: f"predicted_{kind}" for kind in Kind}
COLUMNS = (
    *("file", "sha256", "page", "book", "kind", *Kind),
    *(*Box._fields, *PIXEL_COLUMNS, *GUESS_COLUMNS.values()),
)
WORDS = {"true": 1, "yes": 1, "y": 1, "false": 0, "no": 0, "n": 0}

# Only the kinds that the label speaks of. An empty list says that the page has none, and None
# that it has one whose box is unknown.
Label = dict[Kind, list[Box] | None]


@dataclass(frozen=True)
class LabelRow:
    """All that a table says of one page."""

    # Where the table first names the page.
    line: int
    file: str
    # From 1; None if the table gives none.
    page: int | None
    book: str
    label: Label = field(default_factory=dict)
    sha256: str = ""


@dataclass(frozen=True)
class LabelTable:
    rows: list[LabelRow]
    # Why each of the other rows gave no label.
    faults: list[str]
    blank_lines: list[int]
    unused_columns: list[str]
    is_in_pixels: bool
    is_our_export: bool


@dataclass(frozen=True)
class LabelledPage:
    path: Path
    number: int | None
    book: str
    label: Label
    # The name of the data that it belongs to. Scores are given for each.
    set: str = ""

    def has(self, kind: Kind) -> bool:
        return self.label[kind] != []


def read_label_table(data: bytes, encoding: str = "") -> LabelTable:
    """A row has a file, perhaps a page, and 1 or 0 for each kind, or one kind and its box."""
    table = read_table(data, ["file"], ALIASES, encoding)
    if not {*Kind, "kind"} & table.columns.keys():
        raise InputError(
            "This table needs a column “footnote”, “table” or “illustration”, or else “kind”, "
            "“x0”, “y0”, “x1” and “y1”. Add them."
        )
    in_pixels = "x0" not in table.columns and "x0_px" in table.columns
    is_ours = "sha256" in table.columns and (in_pixels or "predicted_table" in table.columns)
    pages: dict[tuple[str, str, int], LabelRow] = {}
    faults, blank_lines, spoilt = [], [], set()
    for row in table.rows:
        try:
            file, number = _file(row), _page_number(table, row)
        except InputError as fault:
            faults.append(str(fault))
            continue
        key = file, row["sha256"], number or 1
        try:
            if not (label := _answers(row) | _region(table, row, in_pixels)):
                blank_lines.append(row.line)
                continue
            first = LabelRow(row.line, file, number, row["book"], sha256=row["sha256"])
            if not _merge(pages.setdefault(key, first).label, _edited(label, row)):
                raise row.error(f"“{file}” is labelled differently above. Keep one row.")
        except InputError as fault:
            # Its other rows alone would pass for all that the page has.
            spoilt.add(key)
            faults.append(str(fault))
    if not (pages or faults):
        raise InputError("No row of this table has a label. Fill in 1 or 0 and save it again.")
    faults += [
        f"Line {pages[key].line}: another row of this page is at fault, so none is taken."
        for key in pages
        if key in spoilt
    ]
    rows = [page for key, page in pages.items() if key not in spoilt]
    return LabelTable(rows, faults, blank_lines, table.unused_columns(*COLUMNS), in_pixels, is_ours)


def read_label_rows(data: bytes, encoding: str = "") -> list[LabelRow]:
    """For training, which takes a table whole or not at all."""
    table = read_label_table(data, encoding)
    if table.faults:
        raise InputError(table.faults[0])
    if table.is_in_pixels:
        raise InputError("Give x0, y0, x1 and y1 as fractions of the page, and not in pixels.")
    return table.rows


def read_labelled_pages(
    data: Path, encoding: str = "", elsewhere: Path | None = None
) -> list[LabelledPage]:
    """`data` is a table of labels, or a folder with one. Its files lie beside it or `elsewhere`.

    Boxes come from a table of the same name with "regions" for "labels". Books come from the
    table itself, or else from the `group` column of the nearest labels.csv above each file.
    """
    path = _label_table(data) if data.is_dir() else data
    roots = [path.parent, *filter(None, [elsewhere])]
    with _naming(path):
        rows = read_label_rows(path.read_bytes(), encoding)
        paths = [_find_file(row, roots) for row in rows]
    _add_regions(rows, path.with_name(path.name.replace("labels", "regions")), path, encoding)
    books = {} if any(row.book for row in rows) else _groups(paths, roots, path, encoding)
    name = data.resolve().name if data.is_dir() else f"{data.resolve().parent.name}/{data.name}"
    return [
        LabelledPage(file, row.page, row.book or books.get(file) or str(file), row.label, name)
        for row, file in zip(rows, paths, strict=True)
    ]


def _file(row: Row) -> str:
    if not row["file"]:
        raise row.error("the file is not named. Fill it in or remove the row.")
    return row["file"].replace("\\", "/")


def _page_number(table: Table, row: Row) -> int | None:
    number = table.whole_number(row, "page")
    if number is not None and number < 1:
        raise row.error("pages are numbered from 1.")
    return number


def _edited(label: Label, row: Row) -> Label:
    guesses = {kind: _is_yes(row, name) for kind, name in GUESS_COLUMNS.items() if row[name]}
    return {kind: boxes for kind, boxes in label.items() if guesses.get(kind) != (boxes != [])}


def _answers(row: Row) -> Label:
    return {kind: None if _is_yes(row, kind) else [] for kind in Kind if row[kind]}


def _is_yes(row: Row, kind: str) -> bool:
    answer: float | None = WORDS.get(row[kind].casefold())
    with suppress(ValueError):
        answer = float(row[kind].replace(",", "."))
    if answer not in (0, 1):
        raise row.error(f"“{kind}” must be 1 or 0 (or yes or no), not “{row[kind]}”.")
    return answer == 1


def _edges(table: Table, row: Row, in_pixels: bool) -> list[float]:
    names = PIXEL_COLUMNS if in_pixels else Box._fields
    numbers = [number for name in names if (number := table.number(row, name)) is not None]
    if not (in_pixels and numbers):
        return numbers
    edges, sides = numbers[:4], numbers[4:] * 2
    if len(sides) < len(edges) or not all(
        0 <= edge <= side > 0 for edge, side in zip(edges, sides, strict=True)
    ):
        raise row.error(f"give {', '.join(PIXEL_COLUMNS)}, with the box inside the image.")
    return [edge / side for edge, side in zip(edges, sides, strict=True)]


def _region(table: Table, row: Row, in_pixels: bool) -> Label:
    edges = _edges(table, row, in_pixels)
    if not row["kind"] and not edges:
        return {}
    try:
        kind = Kind(row["kind"].casefold().removesuffix("s"))
    except ValueError:
        kinds = "illustration, footnote or table"
        raise row.error(f"“kind” must be {kinds}, not “{row['kind']}”.") from None
    if row[kind] and not _is_yes(row, kind):
        raise row.error(f"this outlines a region but has 0 for “{kind}”. Correct one.")
    if not edges:
        return {kind: None}
    if len(edges) < len(Box._fields) or not all(0 <= edge <= 1 for edge in edges):
        raise row.error("give x0, y0, x1 and y1 as fractions of the page, from 0 to 1.")
    box = Box(*edges)
    if box.width <= 0 or box.height <= 0:
        raise row.error("x1 must be more than x0 and y1 more than y0, from the top left corner.")
    return {kind: [box]}


def _merge(label: Label, more: Label) -> bool:
    """Add to a label, unless the two contradict each other."""
    if any(kind in label and (label[kind] == []) != (more[kind] == []) for kind in more):
        return False
    for kind, boxes in more.items():
        label[kind] = list(dict.fromkeys([*(label.get(kind) or []), *(boxes or [])])) or boxes
    return True


def _label_table(folder: Path) -> Path:
    for name in LABEL_TABLES:
        if (folder / name).is_file():
            return folder / name
    raise InputError(
        f"{folder} has no labels.csv. Add one with the columns file, book, footnote and table."
    )


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """A refusal inside the block names the table."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path.name} cannot be read: {error.strerror}.") from None
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None


def _find_file(row: LabelRow, roots: Sequence[Path]) -> Path:
    for root, inner in product(roots, FILE_FOLDERS):
        if (path := root / inner / row.file).is_file():
            return path
    raise InputError(
        f"Line {row.line}: there is no file “{row.file}”. Put it beside the table or in images/."
    )


def _add_regions(rows: list[LabelRow], path: Path, labels_path: Path, encoding: str) -> None:
    if path == labels_path or not path.is_file():
        return
    labels = {(row.file, row.page or 1): row.label for row in rows}
    with _naming(path):
        for region in read_label_rows(path.read_bytes(), encoding):
            if not _merge(labels.get((region.file, region.page or 1), {}), region.label):
                raise InputError(
                    f"Line {region.line}: {labels_path.name} says that this page has no such "
                    "region. Correct one of them."
                )


def _groups(
    files: Sequence[Path], roots: Sequence[Path], own_table: Path, encoding: str
) -> dict[Path, str]:
    above = {folder for file in files for folder in file.parents}
    groups = {}
    # From the top, so that a nearer table has the last word.
    for folder in sorted(one for one in above if any(map(one.is_relative_to, roots))):
        if (path := folder / LABEL_TABLES[0]) != own_table and path.is_file():
            with _naming(path):
                rows = read_table(path.read_bytes(), ["file"], ALIASES, encoding).rows
                for row, inner in product(rows, FILE_FOLDERS):
                    groups[folder / inner / _file(row)] = row["book"]
    return groups
