"""Reads ABBYY FineReader XML."""

from lxml import etree

from engine.reading.transcripts.markup import Element, LineText, blocks_of_lines
from engine.reading.transcripts.model import TranscriptPage, numbers, page_of


def read_pages(root: Element) -> list[TranscriptPage]:
    # The other readings of a word are spelled in the same elements as the chosen one.
    etree.strip_elements(root, "{*}wordRecVariants", with_tail=False)
    return list(map(_page, root.iterchildren("{*}page")))


def _page(page: Element) -> TranscriptPage:
    lines = (LineText(line, _line(line)) for line in page.iter("{*}line"))
    blocks = blocks_of_lines(lines, _block, _corners)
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
