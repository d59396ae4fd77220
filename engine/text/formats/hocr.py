"""Reads hOCR, which is HTML and often not well-formed XML."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import dropwhile

from lxml import etree

from engine.errors import InputError
from engine.text.formats.markup import Element, ReadLine, blocks_of_lines, refuse_if_too_deep
from engine.text.formats.pages import Frame, confidence_of, numbers
from engine.text.layer import Layer, Line, Word
from engine.text.spacing import join_words

LINES = {"ocr_line", "ocrx_line", "ocr_header", "ocr_footer", "ocr_caption", "ocr_textfloat"}
# In order of preference. Tesseract's "ocr_carea" is the block of its ALTO and TSV.
BLOCKS = ({"ocr_carea", "ocrx_block"}, {"ocr_par"})
WORDS = {"ocrx_word", "ocr_word"}
CHARACTERS = {"ocr_cinfo", "ocrx_cinfo", "ocr_symbol"}
GLYPHS = {"ocr_dropcap", "ocr_glyph", "ocr_glyphs"}
INLINE = WORDS | CHARACTERS | GLYPHS | {"ocr_chem", "ocr_math"}
BREAKING_TAGS = {"br", "div", "p", "li", "td", "th", "blockquote", *(f"h{n}" for n in range(1, 7))}
# <del> holds a less likely reading, and <rt> a ruby gloss.
UNREAD_TAGS = ("head", "script", "style", "del", "rt", "rp")
# Only their ids tell the choices that Tesseract weighed from the characters that it chose.
CHOICES = ("lstm_choices", "timestep", "choice")
BOUNDING_BOX = re.compile(r"\bbbox\s+([-\d.]+)\s+([-\d.]+)\s+([-\d.]+)\s+([-\d.]+)")
CONFIDENCE = re.compile(r"\bx_wconf\s+([\d.]+)")
ORDER = re.compile(r"(?:^|;)\s*order\s+(\d{1,9})")
XHTML = re.compile(r"<\?xml|<html[^<>]*xmlns")


def read_hocr(text: str, frame: Frame) -> list[Layer]:
    root = _parse(text)
    etree.strip_elements(root, *UNREAD_TAGS, with_tail=False)
    found = [element for element in root.iter("*") if "ocr_page" in _classes(element)]
    outer = {ancestor for element in found for ancestor in element.iterancestors()}
    pages = [element for element in found if element not in outer]
    # An element that is closed too early leaves lines outside their page.
    return [
        _page(page if len(pages) > 1 else root, frame.sized(_size(page)), "order" in text)
        for page in pages or [root]
    ]


def _page(page: Element, frame: Frame, states_order: bool) -> Layer:
    _walk(page, lines := _Lines(frame), None)
    read = _in_order(lines.ended) if states_order else lines.ended
    return frame.layer(blocks_of_lines(read, _block, lambda block: frame.box(_corners(block))))


def _parse(text: str) -> Element:
    parser = etree.HTMLParser(
        encoding="utf-8", no_network=True, remove_comments=True, remove_pis=True
    )
    root = etree.fromstring(text.encode(), parser)
    refuse_if_too_deep(parser)
    # An HTML parser takes any beginning of a file for the whole.
    is_whole = "</html" in text if XHTML.search(text) else text.rstrip().endswith(">")
    if root is None or not is_whole or parser.error_log.filter_from_fatals():
        raise InputError("This hOCR is broken or cut short. Export or copy it again.")
    return root


@dataclass
class _Lines:
    """Gathers text into lines. A newline in it parts two words, and states no space."""

    frame: Frame
    ended: list[ReadLine] = field(default_factory=list)
    words: list[Word] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)
    is_after_word: bool = False

    def add(self, text: str | None, *, is_word: bool = False) -> None:
        if text:
            self.pieces.append(f"\n{text}" if is_word and self.is_after_word else text)
            self.is_after_word = is_word

    def add_word(self, element: Element) -> None:
        self.add(text := _word(element), is_word=True)
        if self.frame.is_detailed and text.strip():
            sure = CONFIDENCE.search(element.get("title", ""))
            box = self.frame.box(_corners(element))
            self.words.append(
                Word(text.strip(), box, confidence_of(sure[1], 100) if sure else None)
            )

    def end(self, holder: Element | None) -> None:
        """Text that no hOCR element holds is the web page's own."""
        words = [word for piece in "".join(self.pieces).split("\n") if (word := piece.strip())]
        if words and holder is not None:
            box = self.frame.box(_corners(holder)) if self.frame.is_detailed else None
            self.ended.append(ReadLine(holder, Line(join_words(words), box, tuple(self.words))))
        self.pieces, self.words = [], []


def _walk(element: Element, lines: _Lines, holder: Element | None, in_line: bool = False) -> None:
    """Lines need not be marked: text outside them is broken where a browser would break it."""
    classes = _classes(element)
    if classes & WORDS:
        lines.add_word(element)
        return
    is_line = bool(classes & LINES)
    is_area = any(name.startswith(("ocr_", "ocrx_")) for name in classes - INLINE)
    breaks = is_line or (not in_line and (is_area or element.tag in BREAKING_TAGS))
    if breaks:
        lines.end(holder)
        holder = element if is_area else holder
    elif element.tag in BREAKING_TAGS:
        lines.add("\n")
    for part in _content(element, is_tight="alternatives" in classes or _spells_spaces(element)):
        if isinstance(part, str):
            lines.add(part)
        else:
            _walk(part, lines, holder, in_line or is_line)
    if breaks:
        lines.end(holder)


def _word(element: Element) -> str:
    if len(element) == 0 and element.text:
        return element.text
    parts = _content(element, is_tight=True)
    return "".join(part if isinstance(part, str) else _word(part) for part in parts)


def _content(element: Element, *, is_tight: bool) -> Iterator[str | Element]:
    """If it `is_tight`, white space between its children only lays the file out."""
    if element.tag == "img" and any(_classes(one) & GLYPHS for one in _and_around(element)):
        yield element.get("alt", "")
    yield _laid_out(element.text, is_tight)
    for child in element:
        if not child.get("id", "").startswith(CHOICES):
            yield child
        yield _laid_out(child.tail, is_tight)


def _laid_out(text: str | None, is_tight: bool) -> str:
    return "" if not text or (is_tight and text.isspace()) else text


def _spells_spaces(element: Element) -> bool:
    """Whether it is given character by character, with its spaces among them."""
    return any(child.text == " " and _classes(child) & CHARACTERS for child in element)


def _in_order(lines: list[ReadLine]) -> list[ReadLine]:
    """By the property `order`. Lines without it come last, but for those that open the page."""
    numbered = [(_order(line.element), line) for line in lines]
    rest = list(dropwhile(lambda pair: not pair[0], numbered))
    rest.sort(key=lambda pair: (not pair[0], pair[0]))
    return [*lines[: len(lines) - len(rest)], *(line for _, line in rest)]


def _order(line: Element) -> list[int]:
    found = (ORDER.search(element.get("title", "")) for element in reversed(_and_around(line)))
    return [int(number[1]) for number in found if number]


def _block(line: Element) -> Element | None:
    around = _and_around(line)
    return next((one for kind in BLOCKS for one in around if _classes(one) & kind), None)


def _size(page: Element) -> list[float] | None:
    corners = _corners(page)
    return corners[2:] if corners else None


def _corners(element: Element) -> list[float] | None:
    found = BOUNDING_BOX.search(element.get("title", ""))
    return numbers(*found.groups()) if found else None


def _and_around(element: Element) -> list[Element]:
    return [element, *element.iterancestors()]


def _classes(element: Element) -> set[str]:
    return set(element.get("class", "").split())
