"""Reads ABBYY FineReader XML."""

from itertools import groupby

from lxml import etree

from engine.geometry import Box
from engine.text.formats.markup import Element, ReadLine, blocks_of_lines
from engine.text.formats.pages import Frame, confidence_of, numbers
from engine.text.layer import Layer, Line, Word


def read_pages(root: Element, frame: Frame) -> list[Layer]:
    # The other readings of a word are spelled in the same elements as the chosen one.
    etree.strip_elements(root, "{*}wordRecVariants", with_tail=False)
    return [
        _page(page, frame.sized(numbers(page.get("width"), page.get("height"))))
        for page in root.iterchildren("{*}page")
    ]


def _page(page: Element, frame: Frame) -> Layer:
    lines = (ReadLine(line, _line(line, frame)) for line in page.iter("{*}line"))
    return frame.layer(blocks_of_lines(lines, _block, lambda block: _box(block, frame)))


def _line(line: Element, frame: Frame) -> Line:
    characters = list(line.iter("{*}charParams"))
    # Exported without the details of each character, a line holds its text directly.
    runs = (run.text or "" for run in line.iter("{*}formatting"))
    text = "".join(map(_character, characters) if characters else runs)
    if not frame.is_detailed:
        return Line(text)
    parted = groupby(characters, lambda character: _character(character) != " ")
    words = tuple(_word(list(run), frame) for is_word, run in parted if is_word)
    return Line(text, _box(line, frame), words)


def _word(characters: list[Element], frame: Frame) -> Word:
    boxes = [box for one in characters if (box := _box(one, frame))]
    stated = (confidence_of(one.get("charConfidence"), 100) for one in characters)
    sure = [one for one in stated if one is not None]
    return Word(
        "".join(map(_character, characters)),
        Box.around(boxes) if boxes else None,
        round(sum(sure) / len(sure), 2) if sure else None,
    )


def _character(character: Element) -> str:
    """Its children hold other readings, and the character itself may stand after them."""
    direct = (character.text or "") + "".join(child.tail or "" for child in character)
    return direct.strip() or " "


def _block(line: Element) -> Element | None:
    return next(line.iterancestors("{*}block"), None)


def _box(part: Element, frame: Frame) -> Box | None:
    return frame.box(numbers(*map(part.get, "ltrb")))
