"""A table as it is drawn: its cells as rows, and its picture cut out and upright."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import groupby
from math import ceil
from operator import attrgetter

from engine.geometry import Box
from engine.pages.contents import Cell, Grid, Table
from engine.pages.writers.wholes import MarkedCell
from engine.text.layer import turned
from webapp.contents.corrections import all_cells
from webapp.documents.images import LONGEST_PX
from webapp.documents.models import Page
from webapp.search.marking import Pieces, marks_in, pieces_of
from webapp.search.query import Query

# Around the table in its picture, as a share of the page.
MARGIN = 0.02
# In characters: a longer text is wrapped in its field.
FIELD_WIDTH = 28
PREVIEW_ROWS = 5


@dataclass(frozen=True)
class ShownCell:
    cell: Cell
    pieces: Pieces
    is_header: bool
    is_corrected: bool
    is_doubtful: bool
    # What its field holds.
    typed: str

    @property
    def name(self) -> str:
        return field_name(self.cell.row, self.cell.column)

    @property
    def is_sought(self) -> bool:
        return len(self.pieces) > 1

    @property
    def is_unsaved(self) -> bool:
        return self.typed != self.cell.text

    @property
    def width(self) -> int:
        return min(max(len(self.typed), 2), FIELD_WIDTH)

    @property
    def height(self) -> int:
        return ceil(max(len(self.typed), 1) / FIELD_WIDTH)


def field_name(row: int, column: int) -> str:
    return f"cell-{row}-{column}"


def rows_of(
    table: Table,
    query: Query,
    corrected: Collection[tuple[int, int]] = (),
    typed: dict[tuple[int, int], str] | None = None,
) -> list[list[ShownCell]]:
    """A row is empty if cells from above cover it."""
    rows: list[list[ShownCell]] = [[] for _ in table.grid.row_edges[1:]] if table.grid else []
    for row, cells in groupby(all_cells(table), attrgetter("row")):
        rows[row] = [
            ShownCell(
                cell,
                pieces_of(cell.text, marks_in(cell.text, query) if query.terms else []),
                row < table.header_rows,
                (row, cell.column) in corrected,
                isinstance(cell, MarkedCell) and cell.is_doubtful,
                (typed or {}).get((row, cell.column), cell.text),
            )
            for cell in cells
        ]
    return rows


def preview(table: Table, query: Query) -> list[list[ShownCell]]:
    """Its first rows or, after a search, its header and the first rows that have the words."""
    # A cell that spans rows could not, where some are left out.
    flat = [Cell(one.row, one.column, one.text, 1, one.column_span) for one in table.cells]
    rows = rows_of(Table(table.box, table.grid, tuple(flat), table.header_rows), query)
    header, body = rows[: table.header_rows], rows[table.header_rows :]
    found = [row for row in body if any(one.is_sought for one in row)]
    return header[:PREVIEW_ROWS] + (found or body)[: max(PREVIEW_ROWS - len(header), 2)]


@dataclass(frozen=True)
class Picture:
    """For an SVG whose units are the pixels of the page once it is turned."""

    image_width: int
    image_height: int
    turn: int
    # What is cut out, and the places that are marked in it.
    window: Box
    marks: list[Box]

    @classmethod
    def of(cls, page: Page, grid: Grid, caption: Box | None, marks: Iterable[Box]) -> "Picture":
        across, down = grid.column_edges, grid.row_edges
        if caption:
            # It is corrected here too, and so must be in sight.
            down = tuple(sorted((*down, *turned(caption, grid.turn)[1::2])))
            across = tuple(sorted((*across, *turned(caption, grid.turn)[::2])))
        edges = across[0] - MARGIN, down[0] - MARGIN, across[-1] + MARGIN, down[-1] + MARGIN
        window = Box(*(min(max(edge, 0), 1) for edge in edges))
        width, height = page.size.fitted(LONGEST_PX["zoom"])
        return cls(width, height, grid.turn, window, [turned(box, grid.turn) for box in marks])

    @property
    def size(self) -> tuple[int, int]:
        size = self.image_width, self.image_height
        return size[::-1] if self.turn % 180 else size

    @property
    def other_turns(self) -> dict[str, int]:
        return {"left": (self.turn - 90) % 360, "right": (self.turn + 90) % 360}

    @property
    def view_box(self) -> str:
        (width, height), window = self.size, self.window
        sides = window.x0 * width, window.y0 * height, window.width * width, window.height * height
        return " ".join(f"{side:.1f}" for side in sides)

    @property
    def transform(self) -> str:
        width, height = self.size
        x, y = {0: (0, 0), 90: (width, 0), 180: (width, height), 270: (0, height)}[self.turn]
        return f"translate({x} {y}) rotate({self.turn})"
