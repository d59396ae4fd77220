"""Reads PAGE-XML of any version, in its reading order."""

import re
from collections.abc import Iterable, Iterator
from itertools import compress

from engine.errors import InputError
from engine.text.formats.markup import Element, local_name
from engine.text.formats.pages import Frame, confidence_of, numbers
from engine.text.layer import Block, Layer, Line, Word
from engine.text.spacing import join_words

WITH_OWN_TEXT = ("TextRegion", "TableCell")
TRANSKRIBUS_INDEX = re.compile(r"readingOrder\s*\{[^{}]{0,100}?\bindex\s*:\s*(\d{1,9})")


def read_pages(root: Element, frame: Frame) -> list[Layer]:
    return [_page(page, frame.sized(_size(page))) for page in root.findall("{*}Page") or [root]]


def _page(page: Element, frame: Frame) -> Layer:
    return frame.layer(
        Block(_lines(region, frame), frame.box(region_corners(region)))
        for region in _in_order(page)
    )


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
    ordered = [*named, *_unnamed_in(page, named)]
    return (one for region in ordered for one in _with_nested(region, named))


def _references(group: Element) -> Iterator[str]:
    """A group may itself stand for a region, in which its members are nested."""
    if reference := group.get("regionRef"):
        yield reference
    children = list(group)
    if local_name(group).startswith("OrderedGroup"):
        children.sort(key=lambda child: _number(child, "index", float("inf")))
    for child in children:
        yield from _references(child)


def _by_index(siblings: Iterable[Element]) -> list[Element]:
    """In file order, unless each states its place."""
    elements = list(siblings)
    places = {}
    for element in elements:
        if element.get("index"):
            places[element] = _number(element, "index", 0)
        elif found := TRANSKRIBUS_INDEX.search(element.get("custom", "")):
            places[element] = int(found[1])
        else:
            return elements
    return sorted(elements, key=places.__getitem__)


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
    for nested in _unnamed_in(region, named):
        yield from _with_nested(nested, named)


def _unnamed_in(parent: Element, named: dict[Element, None]) -> list[Element]:
    regions = [region for region in _regions_in(parent) if region not in named]
    # Separators and pictures are often left unnumbered.
    is_text = [local_name(one) in WITH_OWN_TEXT or bool(_regions_in(one)) for one in regions]
    return _by_index(compress(regions, is_text))


def _lines(region: Element, frame: Frame) -> tuple[Line, ...]:
    """They say what `_own_text` says. One that has no place of its own has the region's."""
    text = _own_text(region)
    if not frame.is_detailed:
        return (Line(text),)
    lines = [_placed(one, frame) for one in _parts(region, "TextLine")]
    if [word for line in lines for word in line.text.split()] == text.split():
        return tuple(lines)
    # The lines are stored out of order, or only the region's text was corrected.
    texts = [one.strip() for one in text.splitlines()]
    known = {line.text.strip(): line for line in lines}
    if len(lines) != len(texts):
        lines = [Line("", frame.box(region_corners(region)))] * len(texts)
    return tuple(
        known.get(one, Line(one, line.box)) for one, line in zip(texts, lines, strict=True)
    )


def _placed(line: Element, frame: Frame) -> Line:
    words = (
        Word(_word(word).strip(), frame.box(region_corners(word)), _confidence(word))
        for word in _parts(line, "Word")
    )
    return Line(_line(line), frame.box(region_corners(line)), tuple(words))


def _confidence(word: Element) -> float | None:
    reading = word.find("{*}TextEquiv")
    return None if reading is None else confidence_of(reading.get("conf"))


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
    return "\n".join(map(_line, _parts(region, "TextLine")))


def _line(line: Element) -> str:
    text = _text(line)
    return text if text.strip() else join_words(list(map(_word, _parts(line, "Word"))))


def _word(word: Element) -> str:
    text = _text(word)
    return text if text.strip() else "".join(map(_text, _parts(word, "Glyph"))) or text


def _parts(parent: Element, name: str) -> list[Element]:
    return _by_index(parent.iterchildren(f"{{*}}{name}"))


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
    return best.findtext("{*}Unicode") or best.findtext("{*}PlainText", "")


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
