"""Footnotes, tables and illustrations in PAGE-XML: read from any version, and written as 2019."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from engine import limits
from engine.errors import InputError
from engine.export import xml_text
from engine.geometry import Box
from engine.pages.findings import FIRST_KINDS, Kind
from engine.text.formats import page_xml_writer as writer
from engine.text.formats.markup import Element, local_name, parse_xml
from engine.text.formats.page_xml import region_corners
from engine.text.formats.page_xml_writer import CREATOR, PAGE
from engine.text.formats.pages import numbers

FOOTNOTE_TYPES = ("footnote", "footnote-continued")
# Transkribus and eScriptorium keep a region's type in its `custom` attribute.
CUSTOM_TYPE = re.compile(r"structure\s*\{[^{}]{0,200}?\btype:\s*([\w-]+)")
# The kinds of which only a model says that the page has none.
PREDICTED_ABSENT = re.compile(r"pressmark\s*\{absent:([a-z,]+)")
# Those that were looked for at all.
SOUGHT = re.compile(r"pressmark\s*\{[^{}]{0,200}?\bsought:([a-z,]+)")
PICTURE_REGIONS = ("ImageRegion", "LineDrawingRegion", "ChartRegion", "MapRegion", "GraphicRegion")
# The other types of graphic are decorations, stamps, logos, signatures and the like.
PICTURE_GRAPHICS = {"", "other", "illustration", "figure", "image"}


class PageRegions(NamedTuple):
    # Without its folder.
    image_name: str
    # From the top. A kind is left out where its absence is a model's guess, or nobody's word.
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
    pictures = [f"{{*}}{name}" for name in PICTURE_REGIONS]
    for region in page.iter("{*}TextRegion", "{*}TableRegion", *pictures):
        if kind := _kind_of(region):
            regions[kind].append(_box_of(region, *size))
    name = page.get("imageFilename", "").strip().replace("\\", "/").rpartition("/")[2]
    guessed, sought = (
        ",".join(pattern.findall(page.get("custom", ""))).split(",")
        for pattern in (PREDICTED_ABSENT, SOUGHT)
    )
    # Many files mark only text, and their lack of pictures then says nothing of the page.
    sought += FIRST_KINDS if next(page.iter(*pictures), None) is None else Kind
    return PageRegions(
        name,
        {
            kind: sorted(boxes, key=lambda box: box.y0)
            for kind, boxes in regions.items()
            if boxes or (kind in sought and kind not in guessed)
        },
        root.findtext("{*}Metadata/{*}Creator", "").startswith(CREATOR),
    )


def write_page(
    image_name: str,
    width_px: int,
    height_px: int,
    regions: Mapping[Kind, Sequence[Box]],
    confidences: Mapping[Kind, Sequence[float]] | None = None,
    comments: str = "",
    catalogue_id: str = "",
    predicted_absent: Sequence[Kind] = (),
) -> bytes:
    """A kind with a confidence for each box is a prediction; a reviewed one has none."""
    metadata, page = writer.metadata(comments), writer.page(image_name, width_px, height_px)
    if catalogue_id:
        metadata.set("externalRef", xml_text(catalogue_id))
    kinds = {"absent": predicted_absent, "sought": list(regions)}
    if said := " ".join(f"{key}:{','.join(names)};" for key, names in kinds.items() if names):
        page.set("custom", f"pressmark {{{said}}}")
    for kind, boxes in regions.items():
        for number, box in enumerate(boxes, 1):
            outline = writer.coords(writer.corners(box, width_px, height_px))
            if confidences and confidences.get(kind):
                outline.set("conf", f"{confidences[kind][number - 1]:.4f}")
            if kind == Kind.TABLE:
                page.append(PAGE.TableRegion(outline, id=f"table_{number}"))
            elif kind == Kind.ILLUSTRATION:
                page.append(PAGE.ImageRegion(outline, id=f"illustration_{number}"))
            else:
                page.append(PAGE.TextRegion(outline, id=f"footnote_{number}", type="footnote"))
    return writer.document(metadata, page)


def _kind_of(region: Element) -> Kind | None:
    # Such as one note of several, or a table's cell.
    if (parent := region.getparent()) is not None and _kind_of(parent):
        return None
    types = {region.get("type", ""), *CUSTOM_TYPE.findall(region.get("custom", ""))}
    types = {name.casefold() for name in types}
    if local_name(region) == "TableRegion" or "table" in types:
        return Kind.TABLE
    if local_name(region) == "GraphicRegion":
        return Kind.ILLUSTRATION if types <= PICTURE_GRAPHICS else None
    if local_name(region) in PICTURE_REGIONS:
        return Kind.ILLUSTRATION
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
