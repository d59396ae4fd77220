"""Reads ALTO of any version: the printed text, line by line in file order."""

from engine.reading.transcripts.markup import Element, blocks_of_lines, local_name
from engine.reading.transcripts.model import (
    Block,
    Line,
    TranscriptPage,
    corners_of,
    lines_of,
    numbers,
    page_of,
)

SOFT_HYPHEN = "\u00ad"


def read_pages(root: Element) -> list[TranscriptPage]:
    return [_page(page) for page in _pages(root)]


def read_lines(root: Element) -> list[list[Line]]:
    return [
        lines_of(
            (Block(_line(one), _corners(one)) for one in page.iter("{*}TextLine")), _size(page)
        )
        for page in _pages(root)
    ]


def _pages(root: Element) -> list[Element]:
    return list(root.iter("{*}Page")) or [root]


def _size(page: Element) -> list[float] | None:
    return numbers(page.get("WIDTH"), page.get("HEIGHT"))


def _page(page: Element) -> TranscriptPage:
    blocks = blocks_of_lines(page.iter("{*}TextLine"), _line, Element.getparent, _corners)
    return page_of(blocks, _size(page))


def _line(line: Element) -> str:
    parts = []
    for part in line.iterchildren("{*}String", "{*}HYP"):
        content = part.get("CONTENT", "")
        if local_name(part) == "String":
            parts.append(f" {content}")
        else:
            parts.append(content.replace(SOFT_HYPHEN, "-") or "-")
    return "".join(parts).removeprefix(" ")


def _corners(block: Element) -> list[float] | None:
    return corners_of(numbers(*map(block.get, ("HPOS", "VPOS", "WIDTH", "HEIGHT"))))
