"""Reads the tables in a page's boxes."""

from collections.abc import Sequence
from itertools import pairwise

from engine.geometry import Box
from engine.pages.captions import Subject, caption_of
from engine.pages.contents import Grid, Table
from engine.pages.grids.filling import fill
from engine.pages.grids.words import aspect_of, frame_of, lines_of, turn_of, within, words_of
from engine.reading.paged import Pixels
from engine.text.layer import Layer


def read_tables(
    layer: Layer, boxes: Sequence[Box], grey: Pixels | None = None, *, are_drawn: bool = False
) -> tuple[Table, ...]:
    """A detector's boxes may be mended, parted or joined. Those that a person drew are kept."""
    return tuple(read_table(layer, box, grey) for box in boxes)


def read_table(layer: Layer, box: Box, grey: Pixels | None = None) -> Table:
    """All that stands in this very box. `grey` is the page as it is shown, for its rules."""
    aspect = aspect_of(layer)
    inside = within(words_of(layer, aspect), box)
    if not inside:
        return Table(box)
    frame = frame_of(layer, inside, box, turn_of(inside), aspect)
    words = [frame.place(word) for word in inside]
    x0, y0, x1, y1 = frame.scaled(box)
    rows = [(a[0].y + b[0].y) / 2 for a, b in pairwise(lines_of(words))]
    columns, reach = [], None
    for word in sorted(words, key=lambda word: word.x0):
        if reach is not None and word.x0 - reach > (word.y1 - word.y0) / 2:
            columns.append((word.x0 + reach) / 2)
        reach = max(reach or 0, word.x1)
    grid = Grid((y0, *rows, y1), tuple(x / frame.aspect for x in (x0, *columns, x1)), frame.turn)
    caption = caption_of(layer, box, Subject.TABLE, frame.turn)
    return Table(box, grid, fill(words, frame, grid, ()), 0, *caption)
