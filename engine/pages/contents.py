"""What a page's footnotes, tables and illustrations say. Boxes are fractions of the page."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from engine.geometry import Box

Record = dict[str, Any]

DECIMALS = 4


class Anchor(NamedTuple):
    """The place in the body that calls a note."""

    # Up to three words before the marker.
    words: str
    # The marker's place in the layer: an index of `Layer.lines`, and a slice of that line's text.
    # The slice is empty where OCR lost the marker.
    line: int
    start: int
    end: int
    box: Box | None = None


@dataclass(frozen=True)
class Note:
    """As much of a footnote as stands on one page."""

    # Empty if it is carried over from the page before, or if it has none. "?" if OCR garbled it.
    marker: str
    # Without the marker, and with the hyphens at the ends of its lines resolved.
    text: str
    # One for each column that it stands in.
    boxes: tuple[Box, ...] = ()
    anchor: Anchor | None = None
    # Whether it may go on: it fills its last line, or stops in the middle of a sentence.
    is_open: bool = False


@dataclass(frozen=True)
class Cell:
    # From 0.
    row: int
    column: int
    text: str
    row_span: int = 1
    column_span: int = 1


@dataclass(frozen=True)
class Grid:
    """Where a table's rows and columns part."""

    # Both outer edges and those between, rising, on the page once it is turned by `turn`.
    row_edges: tuple[float, ...]
    column_edges: tuple[float, ...]
    # The degrees by which to turn the page clockwise, for the table to stand upright.
    turn: int = 0


@dataclass(frozen=True)
class Table:
    """As much of a table as stands on one page."""

    box: Box
    # None if it holds no text, or only the lettering of a chart.
    grid: Grid | None = None
    # Those that are not blank, row by row.
    cells: tuple[Cell, ...] = ()
    header_rows: int = 0
    caption: str = ""
    caption_box: Box | None = None


@dataclass(frozen=True)
class Illustration:
    box: Box
    caption: str = ""
    caption_box: Box | None = None


@dataclass(frozen=True)
class Contents:
    """Of one page, each in reading order."""

    notes: tuple[Note, ...] = ()
    tables: tuple[Table, ...] = ()
    illustrations: tuple[Illustration, ...] = ()


def as_record(contents: Contents) -> Record:
    """Sites store one for every page with regions, so cells are bare lists, and edges rounded."""
    return {kind: _plain(parts) for kind, parts in vars(contents).items() if parts}


def _plain(value: Any) -> Any:
    match value:
        case Cell():
            return [getattr(value, name) for name in Cell.__match_args__]
        case Note() | Table() | Grid() | Illustration():
            return {name: _plain(field) for name, field in vars(value).items()}
        case tuple() | list():
            return list(map(_plain, value))
        case float():
            return round(float(value), DECIMALS)
    return value


def from_record(record: Mapping[str, Any]) -> Contents:
    return Contents(
        tuple(map(_note, record.get("notes", ()))),
        tuple(map(_table, record.get("tables", ()))),
        tuple(Illustration(**one | _boxes(one)) for one in record.get("illustrations", ())),
    )


def _note(record: Record) -> Note:
    anchor = record["anchor"] and Anchor(*record["anchor"])
    anchor = anchor and anchor._replace(box=anchor.box and Box(*anchor.box))
    boxes = tuple(Box(*box) for box in record["boxes"])
    return replace(Note(**record), boxes=boxes, anchor=anchor)


def _table(record: Record) -> Table:
    if grid := record["grid"]:
        grid = Grid(**grid | {name: tuple(grid[name]) for name in ("row_edges", "column_edges")})
    cells = tuple(Cell(*cell) for cell in record["cells"])
    return replace(Table(**record | _boxes(record)), grid=grid, cells=cells)


def _boxes(record: Record) -> Record:
    return {name: Box(*record[name]) for name in ("box", "caption_box") if record[name]}
