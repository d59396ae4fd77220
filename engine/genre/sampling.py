"""Reads a few pages of a document, by OCR if its text layer is missing or garbled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median

import numpy as np
import regex

from engine.genre.appearance import RENDER_PX, is_blank
from engine.genre.layout import Page
from engine.reading.paged import PagedDocument, Pixels, TextLine
from engine.reading.tesseract import TesseractError, read_lines

OPENING_PAGES = 3
LATER_PAGES = 4
# Dense pages are slow to read and soon say all that they can, so reading stops past this effort.
# A character costs one, and a change of font, line or page as much as several.
READING_EFFORT = 10_000
SPAN_EFFORT = 10
PAGE_EFFORT = 200
# No real page has more; the limit bounds the time and the size of the stored features.
MAX_LINES = 600
MAX_LINE_CHARACTERS = 1000

# Fewer characters than this are a stamp or a running head.
MIN_CHARACTERS = 150
MIN_SOUND_SHARE = 0.5
# A word with a vowel and orderly capitals, a run of another script, or a number.
SOUND = regex.compile(
    r"\b(?=\p{Latin}*?(?i:[aeiouyà-æè-ïò-öø-ü]))(?:\p{Lu}?\p{Ll}+|\p{Lu}+)\b"
    r"|[^\P{L}\p{Latin}][\p{L}\p{M}]+|\b\d+\b"
)
FILLER = regex.compile(r"[ ._,…-]+")
CHECKED_CHARACTERS = 600

OCR_PAGES = 3
OCR_PX = 1800
ILLEGIBLE = "OCR could read too little"


@dataclass(frozen=True)
class Front:
    """The first sampled page that has any ink."""

    index: int
    pixels: Pixels


@dataclass(frozen=True)
class Sample:
    pages: list[Page]
    # What is wrong with the text layer, if anything. The pages then hold only what OCR read.
    fault: str = ""
    # Why OCR read nothing, if it was needed.
    ocr_fault: str = ""


def sample_pages(page_count: int) -> list[int]:
    """The first three pages, three spread through the document, and the last."""
    if page_count <= OPENING_PAGES + LATER_PAGES:
        return list(range(page_count))
    later = np.linspace(OPENING_PAGES - 1, page_count - 1, LATER_PAGES + 1)[1:]
    return [*range(OPENING_PAGES), *map(int, later)]


def read_sample(document: PagedDocument, front: Front | None) -> Sample:
    pages = _read_text_layer(document)
    # A stamp on every page counts once.
    characters = sum(map(len, {text for page in pages for text in page.texts}))
    if is_garbled(pages):
        fault = "Garbled text layer"
    elif characters < MIN_CHARACTERS and front and not _is_all_text(front, document):
        fault = "Too little text" if characters else "No text layer"
    else:
        return Sample(pages)
    unread = [Page(pages[0].size, [])]
    if front is None:
        return Sample(unread, fault)
    try:
        read = [_read_by_ocr(document, index) for index in _for_ocr(document, front.index)]
    except TesseractError as error:
        return Sample(unread, fault, str(error))
    if is_garbled(read) or sum(len(text) for page in read for text in page.texts) < MIN_CHARACTERS:
        return Sample(unread, fault, ILLEGIBLE)
    return Sample(read, fault)


def find_front(document: PagedDocument) -> Front | None:
    # The paper takes page 1, but a scanned book often opens with an empty leaf.
    for index in sample_pages(document.page_count):
        if not is_blank(pixels := document.render(index, RENDER_PX)):
            return Front(index, pixels)
    return None


def is_garbled(pages: Sequence[Page]) -> bool:
    """Whether the text is what a bad font map gives, rather than any language."""
    texts = (FILLER.sub(" ", " ".join(page.texts)[: 4 * CHECKED_CHARACTERS]) for page in pages)
    checked = " ".join(text[:CHECKED_CHARACTERS] for text in texts)
    sound = sum(map(len, SOUND.findall(checked)))
    return sound < MIN_SOUND_SHARE * len(checked.replace(" ", ""))


def _read_text_layer(document: PagedDocument) -> list[Page]:
    indexes = sample_pages(document.page_count)
    # The most telling pages come first, in case the budget runs out.
    wanted = [0, indexes[len(indexes) * 2 // 3], *indexes[1:2], indexes[-1], *indexes]
    pages: dict[int, Page] = {}
    effort = 0
    for index in dict.fromkeys(wanted):
        lines = document.lines(index)
        pages[index] = Page(document.size(index), _bounded(lines))
        effort += PAGE_EFFORT + sum(SPAN_EFFORT * len(line.spans) for line in lines)
        effort += sum(map(len, pages[index].texts))
        if effort > READING_EFFORT:
            break
    return [pages[index] for index in sorted(pages)]


def _is_all_text(front: Front, document: PagedDocument) -> bool:
    """Whether the text layer accounts for all the ink, so that OCR would find no more."""
    rest = front.pixels.copy()
    height, width = rest.shape
    for line in document.lines(front.index):
        x0, y0, x1, y1 = (np.array(line.box) * (width, height, width, height)).astype(int)
        rest[y0 : y1 + 1, x0 : x1 + 1] = 255
    return is_blank(rest)


def _bounded(lines: Sequence[TextLine]) -> list[TextLine]:
    return [line for line in lines[:MAX_LINES] if len(line.text) <= MAX_LINE_CHARACTERS]


def _for_ocr(document: PagedDocument, first_inked: int) -> list[int]:
    """The opening, and a page from the middle."""
    rest = [index for index in sample_pages(document.page_count) if index >= first_inked]
    return rest if len(rest) <= OCR_PAGES else [*rest[: OCR_PAGES - 1], rest[len(rest) // 2 + 1]]


def _read_by_ocr(document: PagedDocument, index: int) -> Page:
    size = document.size(index)
    lines = _bounded(read_lines(document.render(index, OCR_PX), size))
    # A line's height varies with its letters, so heights near the usual one are one type size.
    usual = median([line.spans[0].size_pt for line in lines] or [0])
    for place, line in enumerate(lines):
        if 0.7 * usual < line.spans[0].size_pt < 1.3 * usual:
            lines[place] = replace(line, spans=(replace(line.spans[0], size_pt=usual),))
    return Page(size, lines)
