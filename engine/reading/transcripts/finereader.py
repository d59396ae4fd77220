"""Reads ABBYY FineReader XML."""

from engine.reading.transcripts.markup import Element, blocks_of_lines
from engine.reading.transcripts.model import TranscriptPage, numbers, page_of


def read_pages(root: Element) -> list[TranscriptPage]:
    return list(map(_page, root.iterchildren("{*}page")))


def _page(page: Element) -> TranscriptPage:
    blocks = blocks_of_lines(page.iter("{*}line"), _line, _block, _corners)
    return page_of(blocks, numbers(page.get("width"), page.get("height")))


def _line(line: Element) -> str:
    if characters := list(line.iter("{*}charParams")):
        return "".join(map(_character, characters))
    # Exported without the details of each character, a line holds its text directly.
    return "".join(run.text or "" for run in line.iter("{*}formatting"))


def _character(character: Element) -> str:
    """Its children hold other readings, and the character itself may stand after them."""
    direct = (character.text or "") + "".join(child.tail or "" for child in character)
    return direct.strip() or " "


def _block(line: Element) -> Element | None:
    return next(line.iterancestors("{*}block"), None)


def _corners(block: Element) -> list[float] | None:
    return numbers(*map(block.get, "ltrb"))
