"""Reads ALTO of any version: the printed text, line by line in file order."""

from engine.reading.transcripts.markup import Element, blocks_of_lines, local_name
from engine.reading.transcripts.model import TranscriptPage, corners_of, numbers, page_of

SOFT_HYPHEN = "\u00ad"


def read_pages(root: Element) -> list[TranscriptPage]:
    return [_page(page) for page in list(root.iter("{*}Page")) or [root]]


def _page(page: Element) -> TranscriptPage:
    blocks = blocks_of_lines(page.iter("{*}TextLine"), _line, Element.getparent, _corners)
    return page_of(blocks, numbers(page.get("WIDTH"), page.get("HEIGHT")))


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
