"""Footnote and table regions in PAGE-XML: read from any version, and written as 2019."""

import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from typing import NamedTuple

from lxml import etree
from lxml.builder import ElementMaker

from engine import limits
from engine.errors import InputError
from engine.geometry import Box
from engine.pages.findings import Kind
from engine.reading.names import CONTROLS_AND_SURROGATES
from engine.text.formats.markup import Element, local_name, parse_xml
from engine.text.formats.page_xml import region_corners
from engine.text.formats.pages import numbers

NAMESPACE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"
SCHEMA_INSTANCE = "http://www.w3.org/2001/XMLSchema-instance"
PAGE = ElementMaker(namespace=NAMESPACE, nsmap={None: NAMESPACE, "xsi": SCHEMA_INSTANCE})
CREATOR = "Pressmark"
FOOTNOTE_TYPES = ("footnote", "footnote-continued")
# Transkribus and eScriptorium keep a region's type in its `custom` attribute.
CUSTOM_TYPE = re.compile(r"structure\s*\{[^{}]{0,200}?\btype:\s*([\w-]+)")
# The kinds of which only a model says that the page has none.
PREDICTED_ABSENT = re.compile(r"pressmark\s*\{absent:([a-z,]+)")
NOT_IN_XML = re.compile(f"{CONTROLS_AND_SURROGATES.pattern}|[\ufffe\uffff]")


class PageRegions(NamedTuple):
    # Without its folder.
    image_name: str
    # From the top. A kind is left out where its absence is a model's guess.
    boxes: dict[Kind, list[Box]]
    is_ours: bool


def read_regions(data: bytes) -> PageRegions:
    if len(data) > limits.TEXT_BYTES:
        raise InputError(f"This file is over {limits.TEXT_BYTES // limits.MIB} MB. Give one page.")
    root = parse_xml(data)
    page = root.find("{*}Page")
    if local_name(root) != "PcGts" or page is None:
        raise InputError("This XML is not PAGE-XML. Export the layout as PAGE-XML, a file a page.")
    size = numbers(page.get("imageWidth"), page.get("imageHeight"))
    if not size or min(size) <= 0:
        raise InputError("This PAGE-XML lacks its imageWidth or imageHeight. Export it again.")
    regions: dict[Kind, list[Box]] = {kind: [] for kind in Kind}
    for region in page.iter("{*}TextRegion", "{*}TableRegion"):
        if kind := _kind_of(region):
            regions[kind].append(_box_of(region, *size))
    name = page.get("imageFilename", "").strip().replace("\\", "/").rpartition("/")[2]
    guessed = ",".join(PREDICTED_ABSENT.findall(page.get("custom", ""))).split(",")
    return PageRegions(
        name,
        {
            kind: sorted(boxes, key=lambda box: box.y0)
            for kind, boxes in regions.items()
            if boxes or kind not in guessed
        },
        root.findtext("{*}Metadata/{*}Creator", "").startswith(CREATOR),
    )


def write_page(
    image_name: str,
    width_px: int,
    height_px: int,
    regions: Mapping[Kind, Sequence[Box]],
    confidences: Mapping[Kind, float] | None = None,
    comments: str = "",
    catalogue_id: str = "",
    predicted_absent: Sequence[Kind] = (),
) -> bytes:
    """A kind with a confidence is a prediction; a reviewed one has none."""
    now = datetime.now(UTC).isoformat(timespec="seconds")
    metadata = PAGE.Metadata(PAGE.Creator(_creator()), PAGE.Created(now), PAGE.LastChange(now))
    if catalogue_id:
        metadata.set("externalRef", _writable(catalogue_id))
    if comments:
        metadata.append(PAGE.Comments(_writable(comments)))
    page = PAGE.Page(
        imageFilename=_writable(image_name), imageWidth=str(width_px), imageHeight=str(height_px)
    )
    if predicted_absent:
        page.set("custom", f"pressmark {{absent:{','.join(predicted_absent)};}}")
    for kind, boxes in regions.items():
        for number, box in enumerate(boxes, 1):
            outline = PAGE.Coords(points=_points(box, width_px, height_px))
            if confidences and kind in confidences:
                outline.set("conf", f"{confidences[kind]:.4f}")
            if kind == Kind.TABLE:
                page.append(PAGE.TableRegion(outline, id=f"table_{number}"))
            else:
                page.append(PAGE.TextRegion(outline, id=f"footnote_{number}", type="footnote"))
    root = PAGE.PcGts(metadata, page)
    root.set(f"{{{SCHEMA_INSTANCE}}}schemaLocation", f"{NAMESPACE} {NAMESPACE}/pagecontent.xsd")
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


@cache
def _creator() -> str:
    """Finding the version takes as long as writing a page."""
    return f"{CREATOR} {version('pressmark')}"


def _kind_of(region: Element) -> Kind | None:
    types = {region.get("type", ""), *CUSTOM_TYPE.findall(region.get("custom", ""))}
    types = {name.casefold() for name in types}
    if local_name(region) == "TableRegion" or "table" in types:
        return Kind.TABLE
    return Kind.FOOTNOTE if types.intersection(FOOTNOTE_TYPES) else None


def _box_of(region: Element, width_px: float, height_px: float) -> Box:
    if corners := region_corners(region):
        sides = (width_px, height_px) * 2
        box = Box(*(min(max(px / side, 0), 1) for px, side in zip(corners, sides, strict=True)))
        if box.width > 0 and box.height > 0:
            return box
    raise InputError(
        f"Line {region.sourceline}: this region has no outline on the page. Correct its Coords "
        "or export the file again."
    )


def _points(box: Box, width_px: int, height_px: int) -> str:
    sides = (width_px, height_px) * 2
    x0, y0, x1, y1 = (
        round(min(max(edge, 0), 1) * side) for edge, side in zip(box, sides, strict=True)
    )
    return f"{x0},{y0} {x1},{y0} {x1},{y1} {x0},{y1}"


def _writable(text: str) -> str:
    return NOT_IN_XML.sub("\ufffd", text)
