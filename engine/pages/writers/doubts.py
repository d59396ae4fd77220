"""Says which of a table's figures may not be those that were printed."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from engine.pages.contents import Cell, Table
from engine.pages.notes.rows import RAISED_SIZE
from engine.text.layer import Layer, Line, Source

# With less of OCR's confidence, a figure is left as text for someone to look at.
SURE_FIGURE = 0.85
FIGURES = re.compile(r"\d+(?:[.,]\d+)*")
BARE = re.compile(r"[\W\d]*\d[\W\d]*")
# OCR drops signs and decimal points and is still sure. If one figure of a column shows the first
# of a pair, each should show the second.
EASILY_LOST = (
    (re.compile(r"^\+"), re.compile(r"^[-+−–]")),
    (re.compile(r"[.·°:]\s?\d"), re.compile(r"\D\d")),
)


def doubtful_cells(table: Table, layer: Layer, checked: Collection[Cell]) -> set[Cell]:
    """A person has given or confirmed those that are `checked`."""
    inside = (line for line in layer.lines if line.box and line.box.overlaps(table.box))
    unsure = {word for line in inside for word in _unsure_figures(line)}
    found = {cell for cell in table.cells if not unsure.isdisjoint(FIGURES.findall(cell.text))}
    if layer.source != Source.PDF:
        columns = defaultdict(list)
        for cell in table.cells:
            if cell.row >= table.header_rows and BARE.fullmatch(cell.text):
                columns[cell.column].append(cell)
        for column in columns.values():
            found.update(_lacking_a_mark(column))
    return found.difference(checked)


def _lacking_a_mark(column: Sequence[Cell]) -> Iterator[Cell]:
    for shown, kept in EASILY_LOST:
        if any(shown.search(cell.text) for cell in column):
            yield from (cell for cell in column if not kept.search(cell.text))


def _unsure_figures(line: Line) -> Iterator[str]:
    """Those that OCR is unsure of, and those that end in a raised marker or an exponent."""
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
