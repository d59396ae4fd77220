"""Finds where a table's rows part, and which rows and columns each cell spans."""

from bisect import bisect
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

from engine.pages.contents import Cell
from engine.pages.grids.columns import Columns
from engine.pages.grids.partings import Partings
from engine.pages.grids.phrases import Sheet
from engine.pages.grids.places import slots_of
from engine.pages.grids.wrapping import Stack, Wrapping

# In ems, from the middle of a line: the part of it that no edge between rows may cross.
CORE = 0.36


@dataclass(frozen=True)
class Rows:
    # Between the rows.
    edges: list[float]
    # With no text yet.
    cells: list[Cell]
    header_rows: int


def find_rows(sheet: Sheet, columns: Columns, header_lines: int) -> Rows:
    wrapping = Wrapping(sheet, columns, header_lines)
    stacks = wrapping.stacks()
    edges = _edges(sheet, columns, stacks, wrapping)
    slack = CORE / 2 * sheet.em
    # A row in which no cell begins is a part of the one above.
    begun = {bisect(edges, stack[0].y - slack) for stack in stacks}
    edges = [edge for row, edge in enumerate(edges, start=1) if row in begun]
    header_rows = bisect(edges, wrapping.levels[header_lines - 1]) + 1 if header_lines else 0
    cells = []
    for stack in stacks:
        top, bottom = bisect(edges, stack[0].y - slack), bisect(edges, stack[-1].y + slack)
        first, last = min(one.first for one in stack), max(one.last for one in stack)
        cells.append(Cell(top, first, "", bottom - top + 1, last - first + 1))
    return Rows(edges, _grown(cells, sheet, columns, edges, header_rows), header_rows)


def _edges(sheet: Sheet, columns: Columns, stacks: list[Stack], wrapping: Wrapping) -> list[float]:
    core = min(CORE * sheet.em, 0.45 * wrapping.leading)
    by_column = defaultdict(list)
    for stack in stacks:
        for column in stack[0].columns:
            by_column[column].append(stack)
    gaps = [
        (a[-1].y + core / 4, b[0].y - core / 4)
        for own in by_column.values()
        for a, b in pairwise(own)
    ]
    # Neighbours must be parted, so what an edge cuts only settles where it lies.
    cost = 1 / (2 * len(columns) + 1)
    partings = Partings(gaps, [(one[0].y - core, one[-1].y + core, cost) for one in stacks])
    edges = []
    for at, (y0, y1) in enumerate(pairwise(wrapping.levels), start=1):
        rules = (sheet.rules.level_between(y0, y1, *extent) for extent in columns.extents)
        rule = next((y for y in rules if y is not None), None)
        is_clear = not partings.crossing((y0 + y1) / 2) and not wrapping.is_one_ruled_row(
            at - 1, at
        )
        if rule is not None or is_clear:
            edge = (y0 + y1) / 2 if rule is None else rule
            if partings.take(edge) or not partings.crossing(edge):
                edges.append(edge)
    return sorted([*edges, *(edge for edge, _ in partings.best_first())])


def _grown(
    cells: list[Cell], sheet: Sheet, columns: Columns, edges: list[float], header_rows: int
) -> list[Cell]:
    """A cell spans the blank rows that rules part in other columns, and not in its own."""
    reach = 0.3 * sheet.em
    is_ruled = [
        [
            sheet.rules.level_between(y - reach, y + reach, *one) is not None
            for one in columns.extents
        ]
        for y in edges
    ]
    # A rule over a sum stops short of the names, but makes no span.
    ruled_in_body = {k for row in is_ruled[header_rows:] for k, one in enumerate(row) if one}
    taken = {slot for cell in cells for slot in slots_of(cell)}

    def can_pass(edge: int, row: int, own: range) -> bool:
        if not 0 <= edge < len(edges) or edge == header_rows - 1:
            return False
        is_open = not any(is_ruled[edge][k] or (row, k) in taken for k in own)
        return is_open and (edge < header_rows or (any(is_ruled[edge]) and own[0] in ruled_in_body))

    grown = []
    for cell in cells:
        own = range(cell.column, cell.column + cell.column_span)
        top, end = cell.row, cell.row + cell.row_span
        while can_pass(end - 1, end, own):
            end += 1
        while can_pass(top - 1, top - 1, own):
            top -= 1
        if end - top > cell.row_span:
            grown.append(Cell(top, cell.column, "", end - top, cell.column_span))
            taken.update(slots_of(grown[-1]))
        else:
            grown.append(cell)
    return grown
