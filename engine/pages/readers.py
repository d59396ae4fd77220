"""Reads what a page's regions say from its layer of text, and keeps that as a JSON record."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from engine.errors import InputError
from engine.geometry import Box
from engine.pages import grids, notes
from engine.pages.captions import Subject, caption_of, label_of
from engine.pages.contents import Contents, Illustration, Table
from engine.pages.findings import Kind
from engine.reading.documents import open_document
from engine.reading.paged import PagedDocument, Pixels
from engine.reading.preparation import PAGE_PX
from engine.text.ink import as_positive
from engine.text.layer import Layer
from engine.text.packing import unpack

# Sites store what was read, so a release that reads any page otherwise raises this.
READER_VERSION = 1
# The longer side of a page on which raised figures can be told apart.
MARKER_PX = 2800

Boxes = Mapping[Kind, Sequence[Box]]


class PageToRead(NamedTuple):
    # The layer in use.
    packed: bytes
    regions: Boxes
    # The kinds whose boxes a person gave, which are then read just as they are.
    drawn: Collection[Kind] = ()


def read_contents(
    layer: Layer,
    regions: Boxes,
    grey: Pixels | None = None,
    drawn: Collection[Kind] = (),
    sharp: Pixels | None = None,
) -> Contents:
    """The page as it is shown is `grey` for its tables' rules, and `sharp` for its markers."""
    feet = regions.get(Kind.FOOTNOTE, ())
    pictures = regions.get(Kind.ILLUSTRATION, ())
    boxes = regions.get(Kind.TABLE, ())
    tables = grids.read_tables(layer, boxes, grey, are_drawn=Kind.TABLE in drawn) if boxes else ()
    for table in tables if Kind.FOOTNOTE not in drawn else ():
        feet = [part for foot in feet for part in _clear_of(table, foot)]
    return Contents(
        notes.read_notes(layer, feet, sharp, are_drawn=Kind.FOOTNOTE in drawn),
        tables,
        tuple(Illustration(box, *caption_of(layer, box)) for box in pictures),
    )


def _clear_of(table: Table, foot: Box) -> list[Box]:
    """A box of notes may run on through a table. One with no label may be the notes themselves."""
    if not (table.cells and foot.holds(table.box) and label_of(table.caption, Subject.TABLE)):
        return [foot]
    whole = Box.around([table.box, table.caption_box or table.box])
    parts = foot._replace(y1=whole.y0), foot._replace(y0=whole.y1)
    return [part for part in parts if part.height > 0]


def read_page(
    document: PagedDocument,
    index: int,
    layer: Layer,
    regions: Boxes,
    drawn: Collection[Kind] = (),
    grey: Pixels | None = None,
) -> Contents:
    """A page is drawn only if it has tables and no `grey` yet, or notes that OCR read."""
    if grey is None and regions.get(Kind.TABLE) and not layer.is_empty:
        grey = as_positive(document.render_quickly(index, PAGE_PX))
    is_garbled = regions.get(Kind.FOOTNOTE) and notes.needs_pixels(layer)
    sharp = as_positive(document.render(index, MARKER_PX)) if is_garbled else None
    return read_contents(layer, regions, grey, drawn, sharp)


def read(
    paths: Sequence[Path | None], pages: Mapping[int, PageToRead]
) -> dict[int, Contents | InputError]:
    """By index, these pages of a file or a volume, or why one cannot be read. Run in a sandbox."""
    outcomes: dict[int, Contents | InputError] = {}
    with open_document(paths) as document:
        for index, (packed, regions, drawn) in pages.items():
            try:
                outcomes[index] = read_page(document, index, unpack(packed), regions, drawn)
            except InputError as error:
                # Its traceback would keep the page's pixels alive.
                outcomes[index] = InputError(str(error))
    return outcomes
