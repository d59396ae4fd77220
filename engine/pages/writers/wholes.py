"""What the writers are given: notes and tables joined over their pages, with their origins."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, TypeVar

from engine.pages import grids
from engine.pages.contents import Cell, Contents, Note, Table
from engine.pages.joining import Joined, Joiner
from engine.pages.writers.doubts import doubtful_cells
from engine.text.layer import Layer

Part = TypeVar("Part", Note, Table)

PREDICTED, CORRECTED = "predicted", "corrected"


class Work(NamedTuple):
    """A document, as an export names it."""

    path: str
    catalogue_id: str = ""
    title: str = ""
    year: int | None = None
    name: str = ""

    @property
    def heading(self) -> str:
        return self.title or self.name or self.path


class ReadPage(NamedTuple):
    number: int
    layer: Layer
    # With any corrections.
    contents: Contents
    # The tables as the model read them, if a person has corrected any.
    uncorrected: Sequence[Table] = ()
    # Why something of it is missing.
    notice: str = ""
    # The table, row and column of each cell that a person gave, even if as it was read.
    confirmed: Collection[tuple[int, int, int]] = ()
    # Whether its volume lacks pages just before it, so that it carries nothing on.
    follows_gap: bool = False

    def marked_table(self, index: int) -> "MarkedTable":
        table = self.contents.tables[index]
        own = {(row, column) for at, row, column in self.confirmed if at == index}
        return marked(table, (self.uncorrected or self.contents.tables)[index], self.layer, own)


@dataclass(frozen=True)
class MarkedCell(Cell):
    # Whether a person gave its text.
    is_corrected: bool = False
    # Whether its figures may not be those that were printed.
    is_doubtful: bool = False


@dataclass(frozen=True)
class MarkedTable(Table):
    # What a person changed: "cells", "boundaries", "header" or "caption".
    corrections: tuple[str, ...] = ()


@dataclass(kw_only=True)
class Whole(Joined[Part, str]):
    """Its origins say where each page's text is from."""

    work: Work

    @property
    def place(self) -> list[str | int | None]:
        """The values of PLACE_COLUMNS."""
        return [
            self.work.path,
            self.work.catalogue_id,
            self.work.title,
            self.work.year,
            self.first_page,
            self.last_page,
            self.position,
        ]

    @property
    def text_source(self) -> str:
        return " ".join(dict.fromkeys(self.origins))


PageWholes = tuple[ReadPage, list[Whole[Note]], list[Whole[Table]]]
PLACE_COLUMNS = ("path", "catalogue_id", "title", "year", "page", "last_page", "position")


def marked(
    table: Table, as_read: Table, layer: Layer, confirmed: Collection[tuple[int, int]] = ()
) -> MarkedTable:
    """A cell that only a moved boundary has changed is still the model's reading."""
    spans = {(cell.row, cell.column): (cell.row_span, cell.column_span) for cell in table.cells}
    is_reshaped = table.grid != as_read.grid or any(
        spans.get((cell.row, cell.column), (1, 1)) == (1, 1)
        for cell in as_read.cells
        if cell.row_span * cell.column_span > 1
    )
    unworded = as_read
    if is_reshaped and table.grid:
        # With its present spans, since a person may have unmerged some.
        refilled = grids.refill(layer, table, table.grid).cells
        unworded = replace(grids.refill(layer, as_read, table.grid), cells=refilled)
    read = {(cell.row, cell.column): cell.text for cell in unworded.cells}
    texts = {(cell.row, cell.column): cell.text for cell in table.cells}
    checked = {
        cell
        for cell in table.cells
        if cell.text != read.get(place := (cell.row, cell.column)) or place in confirmed
    }
    doubtful = doubtful_cells(table, layer, checked)
    cells = (
        MarkedCell(**vars(cell), is_corrected=cell in checked, is_doubtful=cell in doubtful)
        for cell in table.cells
    )
    changes = {
        "cells": texts != read or bool(confirmed),
        "boundaries": is_reshaped,
        "header": table.header_rows != unworded.header_rows,
        "caption": table.caption != as_read.caption,
    }
    corrections = tuple(name for name, is_changed in changes.items() if is_changed)
    return replace(MarkedTable(**vars(table)), cells=tuple(cells), corrections=corrections)


def wholes_by_page(work: Work, pages: Iterable[ReadPage]) -> Iterator[PageWholes]:
    """Each page with the notes and tables that begin on it. It waits until those have ended."""
    waiting: deque[PageWholes] = deque()
    all_notes: Joiner[Whole[Note]] = Joiner(partial(Whole, work=work))
    all_tables: Joiner[Whole[Table]] = Joiner(partial(Whole, work=work))
    for page in pages:
        tables = list(map(page.marked_table, range(len(page.contents.tables))))
        at = page.number, page.layer.source, page.follows_gap
        waiting.append((page, all_notes.add(page.contents.notes, *at), all_tables.add(tables, *at)))
        going_on = [one.last.first_page for one in (all_notes, all_tables) if one.last]
        while waiting and waiting[0][0].number < min(going_on, default=page.number + 1):
            yield waiting.popleft()
    yield from waiting
