"""A document as Markdown, with the footnotes and tables of GitHub and Pandoc."""

import re
from collections.abc import Iterable, Iterator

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
from engine.pages.writers.sheets import TableSheet, name_of
from engine.pages.writers.wholes import ReadPage, Work

MARKUP = re.compile(r"[\\`*_\[\]<>|~^$&#{}]")
# What would start a list, a rule or a definition, and what would make a link of a call.
OPENING = re.compile(r"^(\d*)((?<=\d)[.)](?=\s|$)|(?<!\d)[-+=:(])")


def markdown_chunks(work: Work, pages: Iterable[ReadPage]) -> Iterator[bytes]:
    yield f"# {_escaped(work.heading)}\n\n*{PROVENANCE}*\n\n".encode()
    for page in flow_of(work, pages):
        yield "".join(f"{block}\n\n" for block in _page(page)).encode()


def _page(page: FlowPage) -> Iterator[str]:
    if page.start:
        yield _part(page.start)
    if page.notice:
        yield f"*{_escaped(page.notice)}*"
    footnotes = []
    for block in page.blocks:
        yield from _block(block)
        if isinstance(block, Paragraph):
            footnotes += [part for part in block.parts if isinstance(part, Footnote)]
    if page.uncalled:
        # A note that nothing refers to would not be shown.
        yield f"*Further notes of page {page.number}:* " + " ".join(map(_part, page.uncalled))
    for name, note in (*footnotes, *page.uncalled):
        # Programs number the notes anew, and a citation needs the printed marker.
        marker = f"({_escaped(note.marker)}) " if note.marker else ""
        yield f"[^{name}]: {marker}{_escaped(note.text)}"


def _block(block: Block) -> Iterator[str]:
    if isinstance(block, Paragraph):
        yield "".join(map(_part, block.parts)).strip().replace("![^", "\\![^")
    elif isinstance(block, TableSheet):
        yield from _table(block)
    else:
        yield f"*Illustration.* {_escaped(block.caption)}".strip()


def _part(part: str | Footnote | PageStart) -> str:
    if isinstance(part, PageStart):
        said = re.sub(r"-{2,}", "–", _inline(" · ".join(part.furniture)))
        return f"<!-- page {part.number}{': ' * bool(said)}{said} -->"
    return _escaped(part) if isinstance(part, str) else f"[^{part.name}]"


def _table(sheet: TableSheet) -> Iterator[str]:
    """Markdown has one header row and no spans, so a column's heads are run together."""
    columns = range(sheet.width)
    over = ([sheet.covering.get((row, at)) for row in range(sheet.header_rows)] for at in columns)
    header = [" / ".join(cell.text for cell in dict.fromkeys(cells) if cell) for cells in over]
    body = (
        [cell.text if (cell := sheet.cells.get((row, at))) else "" for at in columns]
        for row in range(sheet.header_rows, sheet.height)
    )
    if sheet.caption:
        yield _escaped(sheet.caption)
    yield "\n".join([_row(header), "|---" * sheet.width + "|", *map(_row, body)])
    if sheet.corrections:
        cells = " ".join(name_of(place) for place, cell in sheet.cells.items() if cell.is_corrected)
        said = (f"{one} {cells}".strip() if one == "cells" else one for one in sheet.corrections)
        yield f"*Corrected by a person: {', '.join(said)}.*"
    if doubtful := [name_of(place) for place, cell in sheet.cells.items() if cell.is_doubtful]:
        yield f"*Doubtful figures: {' '.join(doubtful)}.*"


def _row(texts: Iterable[str]) -> str:
    return f"| {' | '.join(map(_inline, texts))} |"


def _inline(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", xml_text(re.sub(r"\s+", " ", text)))


def _escaped(text: str) -> str:
    return OPENING.sub(r"\1\\\2", _inline(text))
