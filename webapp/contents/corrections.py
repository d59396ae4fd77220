"""Lays what people have corrected over tables as they are now read.

A correction names a place on the page, never a row or a column, so it outlives any new reading.
One whose place is no longer plainly one cell's, or one table's, is set aside for a person to see.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import product
from typing import Any, NamedTuple, Self

import numpy as np

from engine.geometry import Box
from engine.pages import grids
from engine.pages.contents import Cell, Grid, Table
from engine.pages.grids.places import place_of
from engine.text.layer import Layer

DIGITS = 4
# Boundaries that are closer than this share of the page are one.
LEAST_GAP = 0.002
# A table that reaches this much further, most of a line of print, has gained something.
GROWTH = 0.008


class Aspect(StrEnum):
    # Each {"turn": degrees, "edges": [...]}, as in a Grid. A header's are its top and its foot.
    ROWS = "rows"
    COLUMNS = "columns"
    HEADER = "header"
    # Each a text.
    CAPTION = "caption"
    CELL = "cell"
    # True: no cell there spans rows or columns.
    UNMERGED = "unmerged"
    # Degrees, as in a Grid.
    TURN = "turn"

    @property
    def is_text(self) -> bool:
        return self in (Aspect.CAPTION, Aspect.CELL)


class Field(NamedTuple):
    """What a correction is of. In a label it is written as "cell 0.1,0.2,0.3,0.25"."""

    aspect: Aspect
    # The cell's, or else the table's, when it was corrected.
    place: Box

    def __str__(self) -> str:
        return f"{self.aspect} {','.join(str(round(float(edge), DIGITS)) for edge in self.place)}"

    @classmethod
    def of(cls, written: str) -> Self:
        aspect, edges = written.split(" ")
        return cls(Aspect(aspect), Box(*map(float, edges.split(","))))


class Target(NamedTuple):
    """What a correction now applies to. All count from 0."""

    table: int
    aspect: Aspect
    row: int = 0
    column: int = 0


@dataclass(frozen=True)
class Corrected:
    tables: tuple[Table, ...]
    applied: dict[Target, Field]
    set_aside: dict[Field, Any]


def correct(tables: Sequence[Table], layer: Layer, given: Mapping[Field, Any]) -> Corrected:
    """`given` are oldest first. Of two that have come to mean one thing, the later applies."""
    turns = {_table_at(k, tables): one for k, one in given.items() if k.aspect == Aspect.TURN}
    tables = [_turned(table, layer, turns.get(n)) for n, table in enumerate(tables)]
    applied = {
        # A table may have any number of unmerged places.
        Target(index, field.aspect, order if field.aspect == Aspect.UNMERGED else 0): field
        for order, (field, value) in enumerate(given.items())
        if field.aspect != Aspect.CELL and (index := _table_at(field, tables, value)) is not None
    }
    shaped = [
        _shaped(
            table, layer, {field: given[field] for to, field in applied.items() if to.table == n}
        )
        for n, table in enumerate(tables)
    ]
    if fields := [field for field in given if field.aspect == Aspect.CELL]:
        applied |= _cells_at(fields, shaped, layer)
    texts = {target: given[field] for target, field in applied.items()}
    used = set(applied.values())
    return Corrected(
        tuple(_worded(table, index, texts) for index, table in enumerate(shaped)),
        applied,
        {field: value for field, value in given.items() if field not in used},
    )


def all_cells(table: Table) -> list[Cell]:
    """With the blank ones, row by row."""
    if not table.grid:
        return []
    taken = {
        place
        for one in table.cells
        for place in product(
            range(one.row, one.row + one.row_span), range(one.column, one.column + one.column_span)
        )
    }
    places = product(range(len(table.grid.row_edges) - 1), range(len(table.grid.column_edges) - 1))
    blanks = [Cell(row, column, "") for row, column in places if (row, column) not in taken]
    return sorted([*table.cells, *blanks], key=lambda cell: (cell.row, cell.column))


def _table_at(field: Field, tables: Sequence[Table], value: Any = None) -> int | None:
    there = [one for one in tables if field.place.holds(one.box) or one.box.holds(field.place)]
    if len(there) != 1 or not (grid := there[0].grid):
        return None
    is_turned = isinstance(value, dict) and value["turn"] != grid.turn
    return None if is_turned else tables.index(there[0])


def _turned(table: Table, layer: Layer, turn: int | None) -> Table:
    """Its boundaries stay where they are on the page."""
    if not (grid := table.grid) or turn in (None, grid.turn):
        return table
    while grid.turn != turn:
        across = tuple(round(1 - edge, DIGITS) for edge in reversed(grid.row_edges))
        grid = Grid(grid.column_edges, across, (grid.turn + 90) % 360)
    return grids.refill(layer, table, grid)


def _shaped(table: Table, layer: Layer, fields: Mapping[Field, Any]) -> Table:
    if not (grid := table.grid):
        return table
    given = {field.aspect: value for field, value in fields.items()}
    apart = [field.place for field in fields if field.aspect == Aspect.UNMERGED]
    # Only the spans of these are read, by `refill`.
    kept = tuple(c for c in table.cells if not any(one.holds(place_of(grid, c)) for one in apart))
    if rows := given.get(Aspect.ROWS):
        grid = replace(grid, row_edges=_edges(grid.row_edges, rows["edges"]))
    if columns := given.get(Aspect.COLUMNS):
        grid = replace(grid, column_edges=_edges(grid.column_edges, columns["edges"]))
    if apart or grid != table.grid:
        table = grids.refill(layer, replace(table, cells=kept), grid)
    if header := given.get(Aspect.HEADER):
        middles = np.convolve(grid.row_edges, [0.5, 0.5], "valid")
        table = replace(table, header_rows=int((middles < header["edges"][-1]).sum()))
    return replace(table, caption=given.get(Aspect.CAPTION, table.caption))


def _edges(read: Sequence[float], given: Sequence[float]) -> tuple[float, ...]:
    """The person's wherever they saw the table, and those that are read where it has grown."""
    inner = list(given[1:-1])
    if read[0] < given[0] - GROWTH:
        inner[:0] = [edge for edge in read if edge < min(given[0] + GROWTH, given[1] - LEAST_GAP)]
    if read[-1] > given[-1] + GROWTH:
        inner += [edge for edge in read if edge > max(given[-1] - GROWTH, given[-2] + LEAST_GAP)]
    return read[0], *(edge for edge in inner if read[0] < edge < read[-1]), read[-1]


def _cells_at(
    fields: Sequence[Field], tables: Sequence[Table], layer: Layer
) -> dict[Target, Field]:
    """A cell takes a correction if it is the only one at its place, and has the same print."""
    cells = [
        (Target(index, Aspect.CELL, cell.row, cell.column), place_of(table.grid, cell))
        for index, table in enumerate(tables)
        if table.grid
        for cell in all_cells(table)
    ]
    middles = _middles(place for _, place in cells)
    words = _middles(one.box for line in layer.lines for one in line.words or [line] if one.box)
    found = {}
    for field in fields:
        if len(there := _within(middles, field.place)) == 1:
            target, place = cells[there[0]]
            if place.holds(field.place) and _within(words, place) == _within(words, field.place):
                found[target] = field
    return found


def _middles(boxes: Iterable[Box]) -> np.ndarray:
    return np.array(list(boxes)).reshape(-1, 2, 2).mean(axis=1)


def _within(points: np.ndarray, box: Box) -> list[int]:
    return np.flatnonzero(((points >= box[:2]) & (points <= box[2:])).all(axis=1)).tolist()


def _worded(table: Table, index: int, texts: Mapping[Target, Any]) -> Table:
    cells = (
        replace(one, text=texts.get(Target(index, Aspect.CELL, one.row, one.column), one.text))
        for one in all_cells(table)
    )
    return replace(table, cells=tuple(cell for cell in cells if cell.text))
