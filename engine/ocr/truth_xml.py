"""Writes a page of ground truth as PAGE-XML."""

from itertools import groupby

from engine.geometry import Box
from engine.ocr.page_lines import PageLines, PlacedLine
from engine.text.formats import page_xml_writer as writer
from engine.text.formats.markup import Element

# The schema wants an outline for every line. One with no area is not taken for a place.
NOWHERE = Box(0, 0, 0, 0)


def write_truth(page: PageLines, image_name: str, size_px: tuple[int, int], comments: str) -> bytes:
    def element(tag: str, name: str, lines: list[PlacedLine], parts: list[Element]) -> Element:
        outline = writer.corners(
            Box.around([line.box for line in lines if line.box] or [NOWHERE]), *size_px
        )
        return writer.with_text(tag, name, outline, "\n".join(one.text for one in lines), parts)

    def region(name: str, lines: list[PlacedLine]) -> Element:
        parts = [element("TextLine", f"{name}l{n}", [one], []) for n, one in enumerate(lines, 1)]
        return element("TextRegion", name, lines, parts)

    blocks = groupby(page.lines, lambda line: line.block)
    regions = [region(f"r{number}", list(lines)) for number, (_, lines) in enumerate(blocks, 1)]
    made = writer.page(image_name, *size_px, *writer.in_reading_order(regions))
    if page.turn:
        made.set("orientation", str(page.turn if page.turn <= 180 else page.turn - 360))
    return writer.document(writer.metadata(comments), made)
