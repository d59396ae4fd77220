"""A document as TEI P5, with each note where it is called."""

from collections.abc import Iterable, Iterator
from itertools import chain

from lxml import etree
from lxml.builder import ElementMaker

from engine.export import xml_text
from engine.pages.writers.flow import (
    PROVENANCE,
    Block,
    FlowPage,
    Footnote,
    PageStart,
    Paragraph,
    flow_of,
)
from engine.pages.writers.sheets import TableSheet
from engine.pages.writers.wholes import MarkedCell, ReadPage, Work
from engine.text.formats.markup import Element
from engine.text.formats.page_xml_writer import CREATOR

NAMESPACE = "http://www.tei-c.org/ns/1.0"
XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
# Elements are written one by one, and take the namespace from the root.
TEI = ElementMaker()
MACHINE, PERSON = "machine", "reviewer"


def tei_chunks(work: Work, pages: Iterable[ReadPage]) -> Iterator[bytes]:
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n<TEI xmlns="{NAMESPACE}">\n'.encode()
    yield etree.tostring(_header(work), encoding="UTF-8", pretty_print=True)
    yield f'<text resp="#{MACHINE}"><body><div>\n'.encode()
    for page in flow_of(work, pages):
        yield b"".join(etree.tostring(one, encoding="UTF-8") + b"\n" for one in _page(page))
    yield b"</div></body></text>\n</TEI>\n"


def _header(work: Work) -> Element:
    names = {"file": work.path, "catalogue": work.catalogue_id}
    return TEI.teiHeader(
        TEI.fileDesc(
            TEI.titleStmt(
                TEI.title(xml_text(work.heading)),
                TEI.respStmt(TEI.resp("Read by machine"), TEI.name(CREATOR), {XML_ID: MACHINE}),
                TEI.respStmt(
                    TEI.resp("Corrected whatever names this as responsible"),
                    TEI.name("A reviewer"),
                    {XML_ID: PERSON},
                ),
            ),
            TEI.publicationStmt(TEI.p(f"Exported from {CREATOR}.")),
            TEI.sourceDesc(
                TEI.bibl(
                    *(TEI.idno(xml_text(name), type=kind) for kind, name in names.items() if name)
                )
            ),
        ),
        TEI.encodingDesc(
            TEI.editorialDecl(
                TEI.correction(TEI.p(PROVENANCE)),
                TEI.hyphenation(TEI.p("Words that a line broke are joined."), eol="some"),
            )
        ),
    )


def _page(page: FlowPage) -> Iterator[Element]:
    if page.start:
        yield from _start(page.start)
    if page.notice:
        yield TEI.note(xml_text(page.notice), type="processing")
    yield from map(_block, page.blocks)
    yield from (_note(one, anchored="false") for one in page.uncalled)


def _start(start: PageStart) -> list[Element]:
    return [TEI.pb(n=str(start.number)), *(TEI.fw(xml_text(text)) for text in start.furniture)]


def _part(part: str | Footnote | PageStart) -> list[str | Element]:
    if isinstance(part, PageStart):
        return [*_start(part)]
    return [xml_text(part) if isinstance(part, str) else _note(part)]


def _block(block: Block) -> Element:
    if isinstance(block, Paragraph):
        return TEI.p(*chain.from_iterable(map(_part, block.parts)))
    head = [TEI.head(xml_text(block.caption))] if block.caption else []
    return _table(block, head) if isinstance(block, TableSheet) else TEI.figure(*head)


def _note(footnote: Footnote, **attributes: str) -> Element:
    name, note = footnote
    marker = {"n": xml_text(note.marker)} if note.marker else {}
    return TEI.note(xml_text(note.text), {XML_ID: name}, marker, place="foot", **attributes)


def _table(sheet: TableSheet, head: list[Element]) -> Element:
    table = TEI.table(*head, rows=str(sheet.height), cols=str(sheet.width))
    for row in range(sheet.height):
        places = [(row, column) for column in range(sheet.width)]
        own = (
            sheet.cells.get(at) for at in places if at in sheet.cells or at not in sheet.covering
        )
        # A row needs a cell, even if others span all of it.
        cells = list(map(_cell, own)) or [TEI.cell(cols="0")]
        table.append(TEI.row(*cells, {"role": "label"} if row < sheet.header_rows else {}))
        table[-1].tail = "\n"
    if sheet.corrections:
        said = f"Corrected by a person: {', '.join(sheet.corrections)}."
        table.append(TEI.note(said, type="processing"))
    return table


def _cell(cell: MarkedCell | None) -> Element:
    if cell is None:
        return TEI.cell()
    attributes = {
        "rows": cell.row_span > 1 and str(cell.row_span),
        "cols": cell.column_span > 1 and str(cell.column_span),
        "resp": cell.is_corrected and f"#{PERSON}",
        "cert": cell.is_doubtful and "low",
    }
    return TEI.cell(xml_text(cell.text), {name: one for name, one in attributes.items() if one})
