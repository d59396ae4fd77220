"""Writes PAGE-XML 2019: the frame of any page, and regions of text in reading order."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version

from lxml import etree
from lxml.builder import ElementMaker

from engine.export import xml_text
from engine.geometry import Box
from engine.text.formats.markup import Element

NAMESPACE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"
SCHEMA_INSTANCE = "http://www.w3.org/2001/XMLSchema-instance"
PAGE = ElementMaker(namespace=NAMESPACE, nsmap={None: NAMESPACE, "xsi": SCHEMA_INSTANCE})
CREATOR = "Pressmark"

Points = Iterable[tuple[int, int]]


def metadata(comments: str = "", *, creator: str = "", date: str = "") -> Element:
    """By default, of this release and this moment."""
    date = date or datetime.now(UTC).isoformat(timespec="seconds")
    return PAGE.Metadata(
        PAGE.Creator(creator or _this_release()),
        PAGE.Created(date),
        PAGE.LastChange(date),
        *([PAGE.Comments(xml_text(comments))] if comments else []),
    )


def page(image_name: str, width_px: int, height_px: int, *parts: Element) -> Element:
    size = {"imageWidth": str(width_px), "imageHeight": str(height_px)}
    return PAGE.Page(*parts, imageFilename=xml_text(image_name), **size)


def in_reading_order(regions: Sequence[Element]) -> list[Element]:
    """The parts of a page that has these regions."""
    order = [
        PAGE.RegionRefIndexed(index=str(index), regionRef=each.get("id"))
        for index, each in enumerate(regions)
    ]
    return [PAGE.ReadingOrder(PAGE.OrderedGroup(*order, id="order")), *regions] if order else []


def with_text(tag: str, name: str, outline: Points, text: str, parts: Iterable[Element]) -> Element:
    """A TextRegion, TextLine or Word."""
    return PAGE(tag, coords(outline), *parts, PAGE.TextEquiv(PAGE.Unicode(xml_text(text))), id=name)


def coords(outline: Points) -> Element:
    return PAGE.Coords(points=" ".join(f"{x},{y}" for x, y in outline))


def corners(box: Box, width_px: int, height_px: int) -> Points:
    sides = (width_px, height_px) * 2
    x0, y0, x1, y1 = (
        round(min(max(edge, 0), 1) * side) for edge, side in zip(box, sides, strict=True)
    )
    return [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]


def document(metadata: Element, page: Element) -> bytes:
    root = PAGE.PcGts(metadata, page)
    root.set(f"{{{SCHEMA_INSTANCE}}}schemaLocation", f"{NAMESPACE} {NAMESPACE}/pagecontent.xsd")
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


@cache
def _this_release() -> str:
    """Finding the version takes as long as writing a page."""
    return f"{CREATOR} {version('pressmark')}"
