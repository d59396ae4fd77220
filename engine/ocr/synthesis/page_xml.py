"""Writes a synthetic page's regions, lines and words as PAGE-XML 2019."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from lxml import etree
from lxml.builder import ElementMaker

from engine.ocr.synthesis.typesetting import Edges, Line
from engine.ocr.synthesis.viewpoint import Viewpoint

NAMESPACE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"
PAGE = ElementMaker(namespace=NAMESPACE, nsmap={None: NAMESPACE})
# The schema requires dates. Real ones would make two runs of one recipe differ.
NO_DATE = "1970-01-01T00:00:00Z"


def write_page_xml(image_name: str, lines: Sequence[Line], viewpoint: Viewpoint) -> bytes:
    def element(
        tag: str, name: str, edges: Iterable[Edges], text: str, parts: list
    ) -> etree._Element:
        lefts, tops, rights, bottoms = zip(*edges, strict=True)
        outline = viewpoint.outline((min(lefts), min(tops), max(rights), max(bottoms)))
        coords = PAGE.Coords(points=" ".join(f"{x},{y}" for x, y in outline))
        return PAGE(tag, coords, *parts, PAGE.TextEquiv(PAGE.Unicode(text)), id=name)

    def text_line(name: str, line: Line) -> etree._Element:
        words = [
            element("Word", f"{name}w{number}", [line.edges(word)], word.shaped.text, [])
            for number, word in enumerate(line.words, 1)
        ]
        return element("TextLine", name, map(line.edges, line.words), line.text, words)

    def region(name: str, lines: Sequence[Line]) -> etree._Element:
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
    order = [
        PAGE.RegionRefIndexed(index=str(index), regionRef=each.get("id"))
        for index, each in enumerate(regions)
    ]
    root = PAGE.PcGts(
        PAGE.Metadata(PAGE.Creator("Pressmark"), PAGE.Created(NO_DATE), PAGE.LastChange(NO_DATE)),
        PAGE.Page(
            PAGE.ReadingOrder(PAGE.OrderedGroup(*order, id="order")),
            *regions,
            imageFilename=image_name,
            imageWidth=str(viewpoint.width_px),
            imageHeight=str(viewpoint.height_px),
        ),
    )
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)
