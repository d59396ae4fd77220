"""What a page's footnotes, tables and illustrations say. Boxes are fractions of the page."""

from dataclasses import dataclass
from typing import NamedTuple

from engine.geometry import Box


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
