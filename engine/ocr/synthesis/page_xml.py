"""Writes a synthetic page's regions, lines and words as PAGE-XML 2019."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from engine.ocr.synthesis.typesetting import Edges, Line
from engine.ocr.synthesis.viewpoint import Viewpoint
from engine.text.formats import page_xml_writer as writer
from engine.text.formats.markup import Element
from engine.text.formats.page_xml_writer import CREATOR, PAGE

# The schema requires dates. Real ones would make two runs of one recipe differ.
NO_DATE = "1970-01-01T00:00:00Z"


def write_page_xml(image_name: str, lines: Sequence[Line], viewpoint: Viewpoint) -> bytes:
    def element(tag: str, name: str, edges: Iterable[Edges], text: str, parts: list) -> Element:
        lefts, tops, rights, bottoms = zip(*edges, strict=True)
        outline = viewpoint.outline((min(lefts), min(tops), max(rights), max(bottoms)))
        return writer.with_text(tag, name, outline, text, parts)

    def text_line(name: str, line: Line) -> Element:
        words = [
            element("Word", f"{name}w{number}", [line.edges(word)], word.shaped.text, [])
            for number, word in enumerate(line.words, 1)
        ]
        return element("TextLine", name, map(line.edges, line.words), line.text, words)

    def region(name: str, lines: Sequence[Line]) -> Element:
        edges = [line.edges(word) for line in lines for word in line.words]
        parts = [text_line(f"{name}l{number}", line) for number, line in enumerate(lines, 1)]
        made = element("TextRegion", name, edges, "\n".join(line.text for line in lines), parts)
        made.set("type", "paragraph")
        made.append(PAGE.TextStyle(fontFamily=lines[0].shaper.name, fontSize=f"{lines[0].size_pt}"))
        return made

    regions = [
        region(f"r{number}", list(group))
        for number, (_, group) in enumerate(groupby(lines, lambda line: line.region), 1)
    ]
    size_px = viewpoint.width_px, viewpoint.height_px
    page = writer.page(image_name, *size_px, *writer.in_reading_order(regions))
    return writer.document(writer.metadata(creator=CREATOR, date=NO_DATE), page)
