"""Fills the regions of a PAGE-XML page with their notes and cells, and adds their captions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from math import dist
from typing import TypeVar

from lxml import etree

from engine.export import xml_text
from engine.geometry import Box, Raster
from engine.pages.contents import Illustration, Note, Table
from engine.pages.grids.places import place_of
from engine.pages.writers.wholes import CORRECTED, PREDICTED, MarkedCell, MarkedTable, ReadPage
from engine.text.formats import page_xml_writer as writer
from engine.text.formats.markup import Element, parse_xml
from engine.text.formats.page_xml import region_corners
from engine.text.formats.page_xml_writer import PAGE

Thing = TypeVar("Thing")


def with_contents(xml: bytes, page: ReadPage, raster: Raster) -> bytes:
    """Of a file from `write_page`. Its outlines stay as they are, so that it can be imported."""
    metadata, root = parse_xml(xml)
    filler, contents = _Filler(raster), page.contents
    notes = ((note.boxes[0], note) for note in contents.notes if note.boxes)
    for region, own_notes in filler.shared_out(root.findall("{*}TextRegion"), notes):
        region.extend(map(filler.note, own_notes))
        region.append(_text("\n".join(f"{one.marker} {one.text}".strip() for one in own_notes)))
    tables = [page.marked_table(index) for index in range(len(contents.tables))]
    filled = ((table.box, table) for table in tables if table.cells)
    for region, own in filler.shared_out(root.findall("{*}TableRegion"), filled):
        if len(own) == 1:
            filler.fill_table(region, own[0])
        else:
            # The reader has found several in one outline.
            for table in own:
                region.append(inner := filler.region("TableRegion", "table_part", table.box))
                filler.fill_table(inner, table)
    captions: list[tuple[Table | Illustration, bool]] = [
        *((one, "caption" in one.corrections) for one in tables),
        *((one, False) for one in contents.illustrations),
    ]
    root.extend(
        filler.region(
            "TextRegion",
            "caption",
            one.caption_box or one.box,
            _text(one.caption, is_corrected),
            type="caption",
        )
        for one, is_corrected in captions
        if one.caption
    )
    etree.indent(root, level=1)
    return writer.document(metadata, root)


class _Filler:
    def __init__(self, raster: Raster) -> None:
        self._raster = raster
        self._numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(1))

    def shared_out(
        self, regions: Sequence[Element], things: Iterable[tuple[Box, Thing]]
    ) -> list[tuple[Element, list[Thing]]]:
        """Each goes to the nearest, since the readers mend the boxes that they are given."""
        shares: dict[Element, list[Thing]] = defaultdict(list)
        outlines = [Box(*region_corners(region) or ()) for region in regions]
        for box, thing in things if regions else ():
            stored = Box(*self._raster.pixels(box))
            nearness = [(not one.holds(stored), dist(one, stored)) for one in outlines]
            shares[regions[nearness.index(min(nearness))]].append(thing)
        return list(shares.items())

    def region(self, tag: str, name: str, box: Box, *parts: Element, **attributes: str) -> Element:
        outline = writer.coords(writer.corners(self._raster.stored(box), *self._raster[:2]))
        return PAGE(tag, outline, *parts, id=f"{name}_{next(self._numbers[name])}", **attributes)

    def note(self, note: Note) -> Element:
        facts = {"marker": note.marker, "anchor": note.anchor.words if note.anchor else ""}
        said = [PAGE.UserAttribute(name=k, value=xml_text(v)) for k, v in facts.items() if v]
        parts = [PAGE.UserDefined(*said)] if said else []
        return self.region(
            "TextRegion", "note", note.boxes[0], *parts, _text(note.text), type="footnote"
        )

    def fill_table(self, region: Element, table: MarkedTable) -> None:
        assert table.grid
        region.set("rows", str(len(table.grid.row_edges) - 1))
        region.set("columns", str(len(table.grid.column_edges) - 1))
        if table.corrections:
            region.set("comments", f"{CORRECTED}: {', '.join(table.corrections)}")
        for cell in table.cells:
            role = PAGE.TableCellRole(
                rowIndex=str(cell.row),
                columnIndex=str(cell.column),
                rowSpan=str(cell.row_span),
                colSpan=str(cell.column_span),
                header=str(cell.row < table.header_rows).lower(),
            )
            text = _text(cell.text, isinstance(cell, MarkedCell) and cell.is_corrected)
            box = place_of(table.grid, cell)
            region.append(self.region("TextRegion", "cell", box, PAGE.Roles(role), text))


def _text(text: str, is_corrected: bool = False) -> Element:
    unicode = PAGE.Unicode(xml_text(text))
    return PAGE.TextEquiv(unicode, comments=CORRECTED if is_corrected else PREDICTED)
