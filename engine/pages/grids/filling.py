"""Puts a table's words in the cells of a grid. It needs no picture, so the site can call it."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from engine.geometry import Box
from engine.pages.contents import Cell, Grid, Table
from engine.pages.grids.places import slots_of
from engine.pages.grids.words import Frame, Word, aspect_of, laid_out, text_of, within, words_of
from engine.text.layer import Layer, turned


def refill(layer: Layer, table: Table, grid: Grid) -> Table:
    """The table with these boundaries. Its spans and its header stay where they are on the page."""
    (x0, *_, x1), (y0, *_, y1) = grid.column_edges, grid.row_edges
    box, aspect = turned(Box(x0, y0, x1, y1), -grid.turn), aspect_of(layer)
    words = within(words_of(layer, aspect), box)
    frame, words = laid_out(layer, words, box, grid.turn, aspect)
    spans: list[Cell] = []
    header_rows = 0
    if table.grid and table.grid.turn == grid.turn:
        old = table.grid
        for cell in table.cells:
            if cell.row_span > 1 or cell.column_span > 1:
                rows = _moved(cell.row, cell.row_span, old.row_edges, grid.row_edges)
                columns = _moved(cell.column, cell.column_span, old.column_edges, grid.column_edges)
                spans.append(Cell(rows.start, columns.start, "", len(rows), len(columns)))
        header_rows = _moved(0, table.header_rows, old.row_edges, grid.row_edges).stop
    cells = fill(words, frame, grid, spans)
    return replace(table, grid=grid, cells=cells, header_rows=header_rows)


def fill(
    words: Iterable[Word], frame: Frame, grid: Grid, spans: Iterable[Cell]
) -> tuple[Cell, ...]:
    """Each word goes where its middle is. A span that overlaps an earlier one is left out."""
    owners: dict[tuple[int, int], tuple[int, int, int, int]] = {}
    for span in spans:
        slots = slots_of(span)
        if len(slots) > 1 and not any(slot in owners for slot in slots):
            owners |= dict.fromkeys(slots, (span.row, span.column, span.row_span, span.column_span))
    row_edges, column_edges = grid.row_edges[1:-1], grid.column_edges[1:-1]
    held = defaultdict(list)
    for word in words:
        slot = bisect(row_edges, word.y), bisect(column_edges, word.x / frame.aspect)
        held[owners.get(slot) or (*slot, 1, 1)].append(word)
    return tuple(Cell(*place[:2], text_of(held[place]), *place[2:]) for place in sorted(held))


def _moved(start: int, count: int, old: Sequence[float], new: Sequence[float]) -> range:
    """The new rows or columns whose middles lie in these old ones."""
    if len(old) == len(new):
        return range(start, start + count)
    middles = [(a + b) / 2 for a, b in pairwise(new)]
    low, high = (old[min(at, len(old) - 1)] for at in (start, start + count))
    return range(bisect(middles, low), bisect(middles, high))
