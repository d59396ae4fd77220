"""A whole table laid out for writing: what stands at each place, and what is said of it."""

from functools import cached_property
from itertools import product

from engine.export import Cell as Value
from engine.pages import grids
from engine.pages.contents import Table
from engine.pages.writers.numbers import Number, numbers_in
from engine.pages.writers.wholes import (
    CORRECTED,
    PLACE_COLUMNS,
    PREDICTED,
    MarkedCell,
    MarkedTable,
    Whole,
)

Place = tuple[int, int]

TABLE_COLUMNS = (
    *PLACE_COLUMNS,
    *("caption", "rows", "columns", "header_rows", "text_source"),
    *("origin", "corrections", "corrected_cells", "doubtful_cells"),
)


class TableSheet:
    def __init__(self, whole: Whole[Table]) -> None:
        self.whole, table = whole, grids.join(whole.parts)
        self.caption = table.caption
        self.cells = {
            (cell.row, cell.column): cell
            if isinstance(cell, MarkedCell)
            else MarkedCell(**vars(cell))
            for cell in table.cells
        }
        self.height = max((cell.row + cell.row_span for cell in table.cells), default=0)
        self.width = max((cell.column + cell.column_span for cell in table.cells), default=0)
        self.header_rows = min(table.header_rows, self.height)
        marked = [part for part in whole.parts if isinstance(part, MarkedTable)]
        self.corrections = list(dict.fromkeys(name for part in marked for name in part.corrections))

    @cached_property
    def covering(self) -> dict[Place, MarkedCell]:
        """The cell that stands at each place, or spans it."""
        return {
            (row + down, column + across): cell
            for (row, column), cell in self.cells.items()
            for down, across in product(range(cell.row_span), range(cell.column_span))
        }

    @cached_property
    def numbers(self) -> dict[Place, Number]:
        return numbers_in(
            {
                place: cell.text
                for place, cell in self.cells.items()
                if cell.row >= self.header_rows and not cell.is_doubtful
            }
        )

    @property
    def description(self) -> list[Value]:
        """The values of TABLE_COLUMNS."""
        return [
            *self.whole.place,
            *(self.caption, self.height, self.width, self.header_rows, self.whole.text_source),
            CORRECTED if self.corrections else PREDICTED,
            " ".join(self.corrections),
            " ".join(name_of(place) for place, cell in self.cells.items() if cell.is_corrected),
            " ".join(name_of(place) for place, cell in self.cells.items() if cell.is_doubtful),
        ]


def name_of(place: Place) -> str:
    """As a spreadsheet has it, such as B3."""
    row, column = place
    letters = ""
    while column >= 0:
        letters, column = chr(ord("A") + column % 26) + letters, column // 26 - 1
    return f"{letters}{row + 1}"
