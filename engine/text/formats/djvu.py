"""Reads DjVu XML, in which the Internet Archive gives the text of its books."""

from engine.geometry import Box
from engine.text.formats.markup import Element, ReadLine, blocks_of_lines
from engine.text.formats.pages import Frame, confidence_of, numbers
from engine.text.layer import Layer, Line, Word


def read_pages(root: Element, frame: Frame) -> list[Layer]:
    return [
        _page(page, frame.sized(numbers(page.get("width"), page.get("height"))))
        for page in root.iter("OBJECT")
    ]


def _page(page: Element, frame: Frame) -> Layer:
    lines = (ReadLine(line, _line(line, frame)) for line in page.iter("LINE"))
    return frame.layer(blocks_of_lines(lines, Element.getparent, lambda one: _box(one, frame)))


def _line(line: Element, frame: Frame) -> Line:
    words = tuple(
        Word(text, _box(word, frame), confidence_of(word.get("x-confidence"), 100))
        for word in line.iter("WORD")
        if (text := (word.text or "").strip())
    )
    text = " ".join(word.text for word in words) or (line.text or "").strip()
    return Line(text, _box(line, frame), words) if frame.is_detailed else Line(text)


def _box(part: Element, frame: Frame) -> Box | None:
    """Around its words, whose corners may be followed by a baseline."""
    corners = (word.get("coords", "").split(",")[:4] for word in part.iter("WORD"))
    boxes = [box for one in corners if len(one) == 4 and (box := frame.box(numbers(*one)))]
    return Box.around(boxes) if boxes else None
