"""Reads hOCR, which is HTML and often not well-formed XML."""

import re
from collections.abc import Set

from lxml import etree

from engine.errors import InputError
from engine.reading.transcripts.markup import Element, blocks_of_lines, refuse_if_too_deep
from engine.reading.transcripts.model import Block, Line, TranscriptPage, lines_of, numbers, page_of

LINES = {"ocr_line", "ocrx_line", "ocr_header", "ocr_footer", "ocr_caption", "ocr_textfloat"}
# In order of preference. Tesseract's "ocr_carea" is the block of its ALTO and TSV.
BLOCKS = ({"ocr_carea", "ocrx_block"}, {"ocr_par"})
BOUNDING_BOX = re.compile(r"\bbbox\s+([-\d.]+)\s+([-\d.]+)\s+([-\d.]+)\s+([-\d.]+)")
XHTML = re.compile(r"<\?xml|<html[^<>]*xmlns")


def read_hocr(text: str) -> list[TranscriptPage]:
    return [
        page_of(blocks_of_lines(lines, _line, _block, _corners), _size(page))
        for page, lines in _pages(text)
    ]


def read_lines(text: str) -> list[list[Line]]:
    return [
        lines_of((Block(_line(line), _corners(line)) for line in lines), _size(page))
        for page, lines in _pages(text)
    ]


def _pages(text: str) -> list[tuple[Element, list[Element]]]:
    """Each page with its lines."""
    root = _parse(text)
    pages = _innermost(root, {"ocr_page"})
    # An element that is closed too early leaves lines outside their page.
    return [(page, _innermost(page if len(pages) > 1 else root, LINES)) for page in pages or [root]]


def _parse(text: str) -> Element:
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, remove_comments=True)
    root = etree.fromstring(text.encode(), parser)
    refuse_if_too_deep(parser)
    # An HTML parser takes any beginning of a file for the whole.
    is_whole = "</html" in text if XHTML.search(text) else text.rstrip().endswith(">")
    if root is None or not is_whole or parser.error_log.filter_from_fatals():
        raise InputError("This hOCR is broken or cut short. Export or copy it again.")
    return root


def _size(page: Element) -> list[float] | None:
    corners = _corners(page)
    return corners[2:] if corners else None


def _line(line: Element) -> str:
    words = [element for element in line.iterdescendants() if _is(element, {"ocrx_word"})]
    return " ".join("".join(element.itertext()) for element in words or [line])


def _block(line: Element) -> Element | None:
    around = list(line.iterancestors())
    return next((element for kind in BLOCKS for element in around if _is(element, kind)), None)


def _corners(element: Element) -> list[float] | None:
    found = BOUNDING_BOX.search(element.get("title", ""))
    return numbers(*found.groups()) if found else None


def _innermost(root: Element, classes: Set[str]) -> list[Element]:
    found = [element for element in root.iter("*") if _is(element, classes)]
    outer = {ancestor for element in found for ancestor in element.iterancestors()}
    return [element for element in found if element not in outer]


def _is(element: Element, classes: Set[str]) -> bool:
    return not classes.isdisjoint(element.get("class", "").split())
