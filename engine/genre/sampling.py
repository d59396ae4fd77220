"""Picks the few pages of a document that its genre is told from."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np

from engine.genre.appearance import RENDER_PX
from engine.genre.layout import Page
from engine.reading.paged import PagedDocument, Pixels
from engine.text.documents import LEAST_CHARACTERS, DocumentText, is_scanned, sample_pages
from engine.text.ink import is_blank
from engine.text.layer import Source
from engine.text.printed import PrintedLine, PrintedPage, as_printed

# Dense pages are slow to read and soon say all that they can, so reading stops past this effort.
# A character costs one, and a change of font, line or page as much as several.
READING_EFFORT = 16_000
SPAN_EFFORT = 10
PAGE_EFFORT = 200
# No real page has more; the limit bounds the time and the size of the stored features.
MAX_LINES = 600
MAX_LINE_CHARACTERS = 1000
BLANK_SHARE = 0.0005
ILLEGIBLE = "OCR could read too little"


@dataclass(frozen=True)
class Sample:
    pages: list[Page]
    # Whether the lines' boxes and sizes say anything of the layout.
    is_placed: bool = True
    # What is wrong with the file's own text, if anything.
    fault: str = ""
    # Why OCR did not make up for that.
    ocr_fault: str = ""


def read_sample(text: DocumentText) -> Sample:
    indexes = sample_pages(text.page_count)
    if not is_scanned(text):
        return _sample(text, indexes)
    fault = next(page.gap for _, page in sorted(text.pages.items()) if page.gap).value
    trouble = text.trouble(sorted(text.pages))
    usable = [index for index in sorted(text.pages) if text[index].is_usable]
    # Where the sample's pages are blank or unread, the front's stand in.
    wanted = sorted({*usable[:2], *(index for index in usable if index in indexes)})
    sample = _sample(text, wanted) if wanted else Sample([])
    characters = sum(len(line) for page in sample.pages for line in page.texts)
    is_read = any(text[index].layer.source == Source.OCR for index in wanted)
    if characters < LEAST_CHARACTERS:
        return Sample([Page(text[0].size, [])], True, fault, trouble or ILLEGIBLE)
    return Sample(sample.pages, sample.is_placed, fault if is_read else "", trouble)


def find_front(document: PagedDocument, text: DocumentText) -> Pixels | None:
    """The first sampled page that has any ink, upright."""
    # The paper takes page 1, but a scanned book often opens with an empty leaf.
    for index in sample_pages(document.page_count):
        if not is_blank(pixels := document.render(index, RENDER_PX), BLANK_SHARE):
            return np.rot90(pixels, -text[index].layer.turn // 90)
    return None


def _sample(text: DocumentText, indexes: Sequence[int]) -> Sample:
    # The most telling pages come first, in case the budget runs out.
    wanted = [indexes[0], indexes[len(indexes) * 2 // 3], *indexes[1:2], indexes[-1], *indexes]
    printed: dict[int, PrintedPage] = {}
    effort = 0
    for index in dict.fromkeys(wanted):
        page = printed[index] = as_printed(text[index])
        effort += PAGE_EFFORT + sum(SPAN_EFFORT * len(line.spans) for line in page.lines)
        effort += sum(len(line.text.strip()) for line in page.lines[:MAX_LINES])
        if effort > READING_EFFORT:
            break
    pages = [printed[index] for index in sorted(printed)]
    return Sample(list(map(_page, pages)), all(page.is_placed for page in pages if page.lines))


def _page(page: PrintedPage) -> Page:
    lines = [line for line in page.lines[:MAX_LINES] if len(line.text) <= MAX_LINE_CHARACTERS]
    return Page(page.size, lines if page.is_type else _in_even_sizes(lines))


def _in_even_sizes(lines: list[PrintedLine]) -> list[PrintedLine]:
    """A line's height varies with its letters, so heights near the usual one are one type size."""
    usual = median([line.spans[0].size_pt for line in lines] or [0])
    return [
        line._replace(spans=(line.spans[0]._replace(size_pt=usual),))
        if 0.7 * usual < line.spans[0].size_pt < 1.3 * usual
        else line
        for line in lines
    ]
