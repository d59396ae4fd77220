"""Reads the tables in a page's boxes."""

from collections.abc import Sequence
from dataclasses import replace

from engine.geometry import Box
from engine.pages.captions import Subject, caption_of, label_of
from engine.pages.contents import Grid, Table
from engine.pages.grids.columns import Columns, find_columns
from engine.pages.grids.filling import fill
from engine.pages.grids.headers import count_header_lines, spread_headings
from engine.pages.grids.mending import is_one_table, mended
from engine.pages.grids.phrases import Sheet, em_of, sheet_of
from engine.pages.grids.rows import find_rows
from engine.pages.grids.rules import Rules, find_rules
from engine.pages.grids.words import Frame, Word, aspect_of, laid_out, turn_of, within, words_of
from engine.reading.paged import Pixels
from engine.text.bidi import runs_leftwards
from engine.text.layer import Layer, Source

# Edges are stored to four decimals, and must still rise.
LEAST_STEP = 0.0005
# The share of its places that a table fills, if it is captioned as a figure.
LEAST_FILLED = 0.7


def read_tables(
    layer: Layer, boxes: Sequence[Box], grey: Pixels | None = None, *, are_drawn: bool = False
) -> tuple[Table, ...]:
    """A detector's boxes may be mended, parted or joined. Those that a person drew are kept."""
    page = _Page(layer, grey)
    if are_drawn:
        return tuple(map(page.read, boxes))
    tables = map(page.read, page.mend(boxes))
    return tuple(Table(one.box, None, (), 0) if _is_chart(one, layer) else one for one in tables)


def read_table(layer: Layer, box: Box, grey: Pixels | None = None) -> Table:
    """All that stands in this very box. `grey` is the page as it is shown, for its rules."""
    return _Page(layer, grey).read(box)


class _Page:
    """What its tables share."""

    def __init__(self, layer: Layer, grey: Pixels | None) -> None:
        self.layer, self.grey = layer, grey
        self.aspect = aspect_of(layer) if grey is None else grey.shape[1] / grey.shape[0]
        self.words = words_of(layer, self.aspect)
        self._surroundings: dict[Frame, tuple[list[Word], Rules]] = {}
        # Most boxes need no mending, so what that found of their columns is kept for reading them.
        self._studied: dict[tuple[tuple[Word, ...], Rules], tuple[Sheet, Columns]] = {}

    def read(self, box: Box) -> Table:
        if not (table := self._table_in(box)):
            return Table(box, None, (), 0, *caption_of(self.layer, box, Subject.TABLE))
        frame, words = table
        rules = Rules() if words[0].is_guessed else self._around(frame, words)[1]
        # Rows begin at the right in Arabic and Hebrew, so such a table is studied in a mirror.
        is_mirrored = runs_leftwards("".join(word.text for word in words))
        if is_mirrored:
            mirrored = [word._replace(x0=-word.x1, x1=-word.x0) for word in words]
            sheet, columns = _study(mirrored, rules.mirrored())
        else:
            known = self._studied.pop((tuple(words), rules), None)
            sheet, columns = known or _study(words, rules)
        header_lines = count_header_lines(sheet, columns)
        spread_headings(sheet, columns, header_lines)
        rows = find_rows(sheet, columns, header_lines)
        edges, spans = columns.edges, rows.cells
        if is_mirrored:
            edges = [-edge for edge in reversed(edges)]
            spans = [replace(c, column=len(columns) - c.column - c.column_span) for c in spans]
        x0, y0, x1, y1 = frame.scaled(box)
        across = [x / frame.aspect for x in (x0, *edges, x1)]
        grid = Grid(_rising([y0, *rows.edges, y1]), _rising(across), frame.turn)
        caption = caption_of(self.layer, box, Subject.TABLE, frame.turn)
        return Table(box, grid, fill(words, frame, grid, spans), rows.header_rows, *caption)

    def mend(self, boxes: Sequence[Box]) -> list[Box]:
        pending, done = list(boxes), list[Box]()
        while pending:
            box = pending.pop(0)
            if not (table := self._table_in(box)) or table[1][0].is_guessed:
                done.append(box)
                continue
            frame, (words, rules) = table[0], self._around(*table)
            for other in pending[:]:
                if is_one_table(frame.scaled(box), frame.scaled(other), rules):
                    box = Box.around((box, other))
                    pending.remove(other)
            # No table grows into another.
            taken = {word for other in (*done, *pending) for word in within(self.words, other)}
            if taken := taken.difference(within(taken, box)):
                words = [at for one, at in zip(self.words, words, strict=True) if one not in taken]
            done += map(frame.on_page, mended(frame.scaled(box), words, rules, self._study))
        return done

    def _study(self, words: tuple[Word, ...], rules: Rules) -> tuple[Sheet, Columns]:
        self._studied[words, rules] = found = _study(words, rules)
        return found

    def _table_in(self, box: Box) -> tuple[Frame, list[Word]] | None:
        words = within(self.words, box)
        turn = turn_of(words, self.layer.turn)
        return laid_out(self.layer, words, box, turn, self.aspect) if words else None

    def _around(self, frame: Frame, own: Sequence[Word]) -> tuple[list[Word], Rules]:
        """All the page's words and rules, in a table's frame."""
        if frame not in self._surroundings:
            words, rules = [frame.place(word) for word in self.words], Rules()
            if self.grey is not None:
                is_typeset = self.layer.source == Source.PDF
                rules = find_rules(self.grey, frame, words, em_of(own), is_typeset=is_typeset)
            self._surroundings[frame] = words, rules
        return self._surroundings[frame]


def _is_chart(table: Table, layer: Layer) -> bool:
    """Its lettering makes a ragged grid. A true table may be captioned as a figure too."""
    if not table.grid or label_of(table.caption, Subject.TABLE):
        return False
    rows, columns = len(table.grid.row_edges) - 1, len(table.grid.column_edges) - 1
    filled = sum(cell.row_span * cell.column_span for cell in table.cells)
    if columns > 1 and filled > LEAST_FILLED * rows * columns:
        return False
    return bool(label_of(caption_of(layer, table.box).text, Subject.ILLUSTRATION))


def _study(words: Sequence[Word], rules: Rules) -> tuple[Sheet, Columns]:
    sheet = sheet_of(words, rules)
    return sheet, find_columns(sheet)


def _rising(edges: Sequence[float]) -> tuple[float, ...]:
    rising = [round(float(edges[0]), 4)]
    for edge in edges[1:]:
        rising.append(round(max(float(edge), rising[-1] + LEAST_STEP), 4))
    return tuple(rising)
