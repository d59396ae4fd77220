"""Reads PAGE-XML of any version, in its reading order."""

from collections.abc import Iterator

from engine.errors import InputError
from engine.reading.transcripts.markup import Element, local_name
from engine.reading.transcripts.model import Block, TranscriptPage, numbers, page_of

WITH_OWN_TEXT = ("TextRegion", "TableCell")
REFERENCES = ("RegionRef", "RegionRefIndexed")


def read_pages(root: Element) -> list[TranscriptPage]:
    return [_page(page) for page in root.findall("{*}Page") or [root]]


def _page(page: Element) -> TranscriptPage:
    regions = list(_all_regions(page))
    by_id = {region.get("id"): region for region in reversed(regions)}
    named = dict.fromkeys(
        by_id[reference]
        for order in page.iterchildren("{*}ReadingOrder")
        for reference in _references(order)
        if reference in by_id
    )
    ordered = [*named, *(region for region in _regions_in(page) if region not in named)]
    blocks = (block for region in ordered for block in _blocks(region, named))
    return page_of(blocks, numbers(page.get("imageWidth"), page.get("imageHeight")))


def _references(group: Element) -> Iterator[str]:
    children = list(group)
    if local_name(group).startswith("OrderedGroup"):
        children.sort(key=lambda child: _number(child, "index", float("inf")))
    for child in children:
        if local_name(child) in REFERENCES:
            yield child.get("regionRef", "")
        else:
            yield from _references(child)


def _regions_in(parent: Element) -> list[Element]:
    return [child for child in parent if child.tag.endswith(("Region", "TableCell"))]


def _all_regions(parent: Element) -> Iterator[Element]:
    for region in _regions_in(parent):
        yield region
        yield from _all_regions(region)


def _blocks(region: Element, named: dict[Element, None]) -> Iterator[Block]:
    """A region's own text, then that of the regions in it which have no place of their own."""
    if local_name(region) in WITH_OWN_TEXT:
        yield Block(_own_text(region), region_corners(region))
    for nested in _regions_in(region):
        if nested not in named:
            yield from _blocks(nested, named)


def _own_text(region: Element) -> str:
    # The region's text comes first: in much published truth, its lines are stored out of order.
    text = _text(region)
    if text.strip() and not any(map(_has_text, _all_regions(region))):
        return text
    return _text_of_lines(region)


def _has_text(region: Element) -> bool:
    return local_name(region) in WITH_OWN_TEXT and bool(
        _text(region).strip() or _text_of_lines(region).strip()
    )


def _text_of_lines(region: Element) -> str:
    return "\n".join(map(_line, region.iterchildren("{*}TextLine")))


def _line(line: Element) -> str:
    text = _text(line)
    return text if text.strip() else " ".join(map(_text, line.iterchildren("{*}Word")))


def _text(element: Element) -> str:
    """Of several readings: the lowest index, else the highest confidence, else the first."""
    readings = list(element.iterchildren("{*}TextEquiv"))
    if not readings:
        return ""
    if indexed := [reading for reading in readings if reading.get("index")]:
        best = min(indexed, key=lambda reading: _number(reading, "index", 0))
    elif len(readings) > 1:
        best = max(readings, key=lambda reading: _number(reading, "conf", -1))
    else:
        best = readings[0]
    return best.findtext("{*}Unicode", "")


def _number(element: Element, attribute: str, default: float) -> float:
    text = element.get(attribute)
    if not text:
        return default
    if values := numbers(text):
        return values[0]
    raise InputError(
        f"Line {element.sourceline}: the {attribute} “{text[:40]}” is not a number, so the text "
        "cannot be put in order. Correct it or export the file again."
    )


def region_corners(region: Element) -> list[float] | None:
    outline = region.find("{*}Coords")
    if outline is None:
        return None
    # Before 2013, each point was an element.
    points = outline.get("points", "").replace(",", " ").split() or [
        point.get(axis) for point in outline for axis in "xy"
    ]
    values = numbers(*points)
    if not values or len(values) % 2:
        return None
    return [min(values[0::2]), min(values[1::2]), max(values[0::2]), max(values[1::2])]
