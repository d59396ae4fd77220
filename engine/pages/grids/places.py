"""Where a table's cells stand."""

from itertools import product

from engine.geometry import Box
from engine.pages.contents import Cell, Grid
from engine.text.layer import turned


def upright_place(grid: Grid, cell: Cell) -> Box:
    across, down = grid.column_edges, grid.row_edges
    right, foot = across[cell.column + cell.column_span], down[cell.row + cell.row_span]
    return Box(across[cell.column], down[cell.row], right, foot)


def place_of(grid: Grid, cell: Cell) -> Box:
    """On the page as it is shown."""
    return turned(upright_place(grid, cell), -grid.turn)


def slots_of(cell: Cell) -> list[tuple[int, int]]:
    rows = range(cell.row, cell.row + cell.row_span)
    return list(product(rows, range(cell.column, cell.column + cell.column_span)))
