"""Reads PAGE-XML of any version, in its reading order."""

from collections.abc import Iterator

from engine.errors import InputError
from engine.reading.transcripts.markup import Element, local_name
from engine.reading.transcripts.model import Block, Line, TranscriptPage, lines_of, numbers, page_of

WITH_OWN_TEXT = ("TextRegion", "TableCell")
REFERENCES = ("RegionRef", "RegionRefIndexed")


def read_pages(root: Element) -> list[TranscriptPage]:
    return [
        page_of(
            (Block(_own_text(one), region_corners(one)) for one in _in_order(page)), _size(page)
        )
        for page in _pages(root)
    ]


def read_lines(root: Element) -> list[list[Line]]:
    return [
        lines_of((line for region in _in_order(page) for line in _lines(region)), _size(page))
        for page in _pages(root)
    ]


def _pages(root: Element) -> list[Element]:
    return root.findall("{*}Page") or [root]


def _size(page: Element) -> list[float] | None:
    return numbers(page.get("imageWidth"), page.get("imageHeight"))


def _in_order(page: Element) -> Iterator[Element]:
    """The regions that can have text."""
    regions = list(_all_regions(page))
    by_id = {region.get("id"): region for region in reversed(regions)}
    named = dict.fromkeys(
        by_id[reference]
        for order in page.iterchildren("{*}ReadingOrder")
        for reference in _references(order)
        if reference in by_id
    )
    ordered = [*named, *(region for region in _regions_in(page) if region not in named)]
    return (one for region in ordered for one in _with_nested(region, named))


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


def _with_nested(region: Element, named: dict[Element, None]) -> Iterator[Element]:
    """A region, then the regions in it which have no place of their own."""
    if local_name(region) in WITH_OWN_TEXT:
        yield region
    for nested in _regions_in(region):
        if nested not in named:
            yield from _with_nested(nested, named)


def _lines(region: Element) -> list[Block]:
    """Where only the region was transcribed, its lines share its box."""
    lines = [Block(_line(one), region_corners(one)) for one in region.iterchildren("{*}TextLine")]
    texts = [text.strip() for text in _own_text(region).splitlines()]
    if not any(line.text.strip() for line in lines):
        return [Block(text, region_corners(region)) for text in texts]
    # Lines that are stored out of order are put in that of the region's text.
    places = {text: place for place, text in enumerate(texts)}
    if len(places) == len(texts) and all(line.text.strip() in places for line in lines):
        lines.sort(key=lambda line: places[line.text.strip()])
    return lines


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
