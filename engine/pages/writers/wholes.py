"""What the writers are given: notes and tables joined over their pages, with their origins."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Generic, NamedTuple, TypeVar

from engine.geometry import Box
from engine.pages import grids, notes
from engine.pages.contents import Cell, Contents, Note, Table
from engine.pages.notes.rows import RAISED_SIZE
from engine.text.layer import Layer, Line

Part = TypeVar("Part", Note, Table)

# With less of OCR's confidence, a figure is left as text for someone to look at.
SURE_FIGURE = 0.85
PREDICTED, CORRECTED = "predicted", "corrected"
FIGURES = re.compile(r"\d+(?:[.,]\d+)*")


class Work(NamedTuple):
    """A document, as an export names it."""

    path: str
    catalogue_id: str = ""
    title: str = ""


class ReadPage(NamedTuple):
    number: int
    layer: Layer
    # With any corrections.
    contents: Contents
    # The tables as the model read them, if a person has corrected any.
    uncorrected: Sequence[Table] = ()
    # Why something of it is missing.
    notice: str = ""

    def marked_table(self, index: int) -> "MarkedTable":
        table = self.contents.tables[index]
        return marked(table, (self.uncorrected or self.contents.tables)[index], self.layer)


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


@dataclass
class Whole(Generic[Part]):
    work: Work
    first_page: int
    # Among that page's of its kind, from 1.
    position: int
    # For each of its pages, what stands there and where that page's text is from.
    parts: list[Part] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)

    @property
    def last_page(self) -> int:
        return self.first_page + len(self.parts) - 1

    @property
    def place(self) -> list[str | int]:
        """The values of PLACE_COLUMNS."""
        return [
            self.work.path,
            self.work.catalogue_id,
            self.first_page,
            self.last_page,
            self.position,
        ]

    @property
    def text_source(self) -> str:
        return " ".join(dict.fromkeys(self.sources))


PageWholes = tuple[ReadPage, list[Whole[Note]], list[Whole[Table]]]
PLACE_COLUMNS = ("path", "catalogue_id", "page", "last_page", "position")


def marked(table: Table, as_read: Table, layer: Layer) -> MarkedTable:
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
    inside = (line for line in layer.lines if line.box and _touch(line.box, table.box))
    doubtful = {word for line in inside for word in _doubtful_words(line)}
    cells = []
    for cell in table.cells:
        is_corrected = cell.text != read.get((cell.row, cell.column))
        is_doubtful = not is_corrected and not doubtful.isdisjoint(FIGURES.findall(cell.text))
        cells.append(MarkedCell(**vars(cell), is_corrected=is_corrected, is_doubtful=is_doubtful))
    changes = {
        "cells": texts != read,
        "boundaries": is_reshaped,
        "header": table.header_rows != unworded.header_rows,
        "caption": table.caption != as_read.caption,
    }
    corrections = tuple(name for name, is_changed in changes.items() if is_changed)
    return replace(MarkedTable(**vars(table)), cells=tuple(cells), corrections=corrections)


def _touch(one: Box, other: Box) -> bool:
    return one.x0 < other.x1 and other.x0 < one.x1 and one.y0 < other.y1 and other.y0 < one.y1


def _doubtful_words(line: Line) -> Iterator[str]:
    """The figures that OCR is unsure of, and those that end in a raised marker or an exponent."""
    for word in line.words:
        if word.confidence is not None and word.confidence < SURE_FIGURE:
            yield from FIGURES.findall(word.text)
    at = 0
    for span, after in pairwise(line.spans):
        at += len(span.text)
        if after.size_pt < RAISED_SIZE * span.size_pt and after.text[:1].isdigit():
            yield from (
                one[0] for one in FIGURES.finditer(line.text) if one.start() < at < one.end()
            )


def wholes_by_page(work: Work, pages: Iterable[ReadPage]) -> Iterator[PageWholes]:
    """Each page with the notes and tables that begin on it. It waits until those have ended."""
    waiting: deque[PageWholes] = deque()
    all_notes, all_tables = _Joiner(work, notes.continues), _Joiner(work, grids.continues)
    for page in pages:
        tables: list[Table] = list(map(page.marked_table, range(len(page.contents.tables))))
        waiting.append(
            (page, all_notes.add(page, page.contents.notes), all_tables.add(page, tables))
        )
        going_on = [one.last.first_page for one in (all_notes, all_tables) if one.last]
        while waiting and waiting[0][0].number < min(going_on, default=page.number + 1):
            yield waiting.popleft()
    yield from waiting


class _Joiner(Generic[Part]):
    def __init__(self, work: Work, continues: Callable[[Part, Part], bool]) -> None:
        self._work = work
        self._continues: Callable[[Part, Part], bool] = continues
        # That which the next page may carry on.
        self.last: Whole[Part] | None = None

    def add(self, page: ReadPage, parts: Sequence[Part]) -> list[Whole[Part]]:
        """Those that begin on the page."""
        begun: list[Whole[Part]] = []
        whole, self.last = self.last, None
        for position, part in enumerate(parts, 1):
            follows = whole and whole.last_page == page.number - 1
            if not (whole and follows and self._continues(whole.parts[-1], part)):
                begun.append(Whole(self._work, page.number, position))
                whole = begun[-1]
            whole.parts.append(part)
            whole.sources.append(page.layer.source)
            self.last = whole
        return begun
