"""Reads the front of a document: its cover, its title page and what follows them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import regex

from engine.reading.documents import open_document
from engine.reading.paged import PagedDocument
from engine.reading.tesseract import TesseractError, read_lines
from engine.records.lines import Line, link, page_lines

FRONT_PAGES = 8
# Once two pages or more have given this many characters, the front matter is over.
ENOUGH_CHARACTERS = 7000
# Fewer different characters than this in the whole front are a stamp on a scan.
MIN_CHARACTERS = 150

OCR_PAGES = 4
OCR_ENOUGH_CHARACTERS = 1200
OCR_PX = 2000
GLANCE_PX = 300
READ_BY_OCR = "Read by OCR, as English. Check the spelling."
NO_TEXT = "No text could be read."

WORD = regex.compile(r"\p{L}[\p{L}\p{M}\u200c\u200d]+")
# An address holds names in small letters, which would pass for common words.
ADDRESS = regex.compile(r"\{[^}]*\}|(?<!\S)\S*(?:@|/|\w\.\w)\S*")
PLAUSIBLE_WORD = regex.compile(
    r"(?=.*?(?i:[aeiouy]))(?:\p{Lu}?\p{Ll}+|\p{Lu}+)|[^\p{Latin}]+", regex.V0
)


@dataclass(frozen=True)
class Front:
    # Only the pages that have text.
    pages: list[list[Line]]
    # The text of the middle page, which shows the language better than a list of contents does.
    middle: str = ""
    note: str = ""

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        for page in self.pages:
            link(page)

    @cached_property
    def lines(self) -> list[Line]:
        return [line for page in self.pages for line in page]

    @cached_property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    @cached_property
    def small_words(self) -> frozenset[str]:
        return frozenset(small_words(self.text))

    @cached_property
    def body_size(self) -> float:
        characters: Counter[float] = Counter()
        for line in self.lines:
            characters[line.size] += len(line.text)
        sizes = sorted(characters)
        running = np.cumsum([characters[size] for size in sizes])
        return sizes[np.searchsorted(running, running[-1] / 2)]


def small_words(text: str) -> set[str]:
    """The words that are printed without a capital, and so are no names."""
    return {word for word in WORD.findall(ADDRESS.sub(" ", text)) if word.islower()}


def legible_share(text: str) -> float:
    """How much of a text is words or numbers. A bad font map gives neither."""
    sample = regex.sub(r"[\s\p{P}]+", " ", text[:1500])
    words = sum(len(word) for word in WORD.findall(sample) if PLAUSIBLE_WORD.fullmatch(word))
    digits = sum(map(len, regex.findall(r"\b\d+\b", sample)))
    return (words + digits) / max(1, len(sample.replace(" ", "")))


def read_front(paths: Sequence[Path]) -> Front:
    """Read one file, or several page images as a volume. Raises InputError."""
    with open_document(paths) as document:
        pages = _text_layer(document)
        middle = document.text(document.page_count // 2)[:ENOUGH_CHARACTERS]
        if not _needs_ocr(document, pages):
            return Front(pages, middle)
        try:
            read = _by_ocr(document)
        except TesseractError as error:
            note = f"This document has little or no usable text, and was not read by OCR: {error}."
            return Front(pages, middle, note)
    by_number = {page[0].page: page for page in pages}
    better = {
        page[0].page: page
        for page in read
        if _characters([page]) > 1.5 * _characters([by_number.get(page[0].page, [])])
    }
    pages = [page for _, page in sorted((by_number | better).items())]
    return Front(pages, middle, READ_BY_OCR if better else "" if pages else NO_TEXT)


def _needs_ocr(document: PagedDocument, pages: Sequence[Sequence[Line]]) -> bool:
    # A repository often puts a cover sheet with text in front of a bare scan.
    inside = [page for page in pages if page[0].page > 1] if document.page_count > 2 else pages
    if _characters(inside) >= MIN_CHARACTERS:
        return False
    return not (inside and _is_all_text(document, inside[0]))


def _text_layer(document: PagedDocument) -> list[list[Line]]:
    pages: list[list[Line]] = []
    for index in range(min(FRONT_PAGES, document.page_count)):
        printed = document.lines(index)
        if legible_share(" ".join(line.text for line in printed)) > 0.5 and (
            lines := page_lines(printed, index + 1, document.size(index))
        ):
            pages.append(lines)
        if len(pages) > 1 and _characters(pages) > ENOUGH_CHARACTERS:
            break
    return pages


def _by_ocr(document: PagedDocument) -> list[list[Line]]:
    indexes = range(min(FRONT_PAGES, document.page_count))
    inked = (index for index in indexes if _has_ink(document.render(index, GLANCE_PX)))
    pages: list[list[Line]] = []
    for _, index in zip(range(OCR_PAGES), inked, strict=False):
        size = document.size(index)
        printed = read_lines(document.render(index, OCR_PX), size)
        if lines := page_lines(printed, index + 1, size):
            pages.append(lines)
        if _characters(pages) > OCR_ENOUGH_CHARACTERS:
            break
    return pages


def _is_all_text(document: PagedDocument, page: Sequence[Line]) -> bool:
    """Whether a page shows nothing but its text layer, so that OCR would find no more."""
    grey = document.render(page[0].page - 1, GLANCE_PX).copy()
    height, width = grey.shape
    for line in page:
        x0, y0, x1, y1 = line.box
        grey[int(y0 * height) : int(y1 * height) + 2, int(x0 * width) : int(x1 * width) + 2] = 255
    return not _has_ink(grey)


def _has_ink(grey: np.ndarray) -> bool:
    return bool(np.mean(np.abs(grey - np.median(grey)) > 40) > 0.0005)


def _characters(pages: Sequence[Sequence[Line]]) -> int:
    return sum(map(len, {line.text for page in pages for line in page}))
