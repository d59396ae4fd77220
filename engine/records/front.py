"""Reads the front of a document: its cover, its title page and what follows them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import regex

from engine.geometry import Size
from engine.records import cues
from engine.records.lines import Line, is_sideways, link, page_lines
from engine.text.documents import DocumentText, front_pages, is_scanned, middle_page, open_text
from engine.text.hyphens import BROKEN_WORD
from engine.text.layer import Source, turned
from engine.text.printed import PrintedLine, PrintedPage, as_printed

# Once two pages or more have given this many characters, the front matter is over.
ENOUGH_CHARACTERS = 7000
MOST_ON_COVER_SHEET = 2500
READ_BY_OCR = "Read by OCR. Check the spelling."
NO_TEXT = "No text could be read."

WORD = regex.compile(r"\p{L}[\p{L}\p{M}\u200c\u200d]+")
# An address holds names in small letters, which would pass for common words.
ADDRESS = regex.compile(r"\{[^}]*\}|(?<!\S)\S*(?:@|/|\w\.\w)\S*")


@dataclass(frozen=True)
class Front:
    # Only the pages that have text.
    pages: list[list[Line]]
    # The text of the middle page, which shows the language better than a list of contents does.
    middle: str = ""
    note: str = ""
    # Whether it was read in another language than its own, for want of that.
    is_misread: bool = False
    # By page, the clockwise turn that made its lines upright, or None if their boxes are made up.
    turns: dict[int, int | None] = field(default_factory=dict)
    # The last page, unless it is among the others. Letters and contracts are signed there.
    back: list[Line] = field(default_factory=list)
    # What is stamped up the margin of the first page, as preprint servers do.
    stamps: list[Line] = field(default_factory=list)

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        for page in (*self.pages, self.back):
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
    def words(self) -> Counter[str]:
        return Counter(WORD.findall(BROKEN_WORD.sub(" ", self.text).lower()))

    @cached_property
    def cover_sheets(self) -> frozenset[int]:
        """The page that a repository or a publisher has put in front, if there is one."""
        first = self.pages[0] if self.pages[1:] else []
        is_sparse = sum(len(line.text) for line in first) < MOST_ON_COVER_SHEET
        has_signs = is_sparse and any(cues.COVER_SHEET.is_in(line.text) for line in first)
        return frozenset([first[0].page] if has_signs else [])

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


def front_of(text: DocumentText) -> Front:
    pages: list[list[Line]] = []
    turns: dict[int, int | None] = {}

    def lines_of(index: int) -> list[Line]:
        # Even guessed sizes and bold tell a title from its byline better than heights do.
        printed = as_printed(text[index], trusts_hidden_type=True)
        upright, size, turn = _upright(printed)
        if lines := page_lines(upright, index + 1, size):
            turns[index + 1] = text[index].layer.turn + turn if printed.is_placed else None
        return lines

    for index in front_pages(text.page_count):
        if lines := lines_of(index):
            pages.append(lines)
        if len(pages) > 1 and _characters(pages) > ENOUGH_CHARACTERS:
            break
    middle = "\n".join(line.text for line in as_printed(text[middle_page(text.page_count)]).lines)
    layers = [text[number - 1].layer for number in turns]
    is_read = any(layer.source == Source.OCR for layer in layers)
    is_misread = any(layer.missing_language for layer in layers)
    trouble = text.trouble(sorted(text.pages)) if is_scanned(text) or is_misread else ""
    note = READ_BY_OCR if is_read else "" if pages else NO_TEXT
    if trouble:
        note = f"{note if is_read else 'This document has little or no usable text.'} {trouble}."
    back = [] if text.page_count in turns or not pages else lines_of(text.page_count - 1)
    stamps = _stamps(as_printed(text[0])) if turns.get(1) == 0 else []
    return Front(pages, middle[:ENOUGH_CHARACTERS], note, is_misread, turns, back, stamps)


def _upright(page: PrintedPage) -> tuple[list[PrintedLine], Size, int]:
    """Turned clockwise by some degrees, if it lies on its side or is written in columns."""
    sideways = [line for line in page.lines if is_sideways(line, page.size)]
    if 3 * sum(len(one.text) for one in sideways) <= 2 * sum(len(one.text) for one in page.lines):
        return page.lines, page.size, 0
    steps = np.sign(np.diff([line.box.x0 for line in sideways]))
    turn = 90 if steps.sum() >= 0 else 270
    lines = [line._replace(box=turned(line.box, turn)) for line in page.lines]
    return lines, Size(*page.size[::-1]), turn


def _stamps(page: PrintedPage) -> list[Line]:
    sideways = (line for line in page.lines if is_sideways(line, page.size))
    in_margin = (line for line in sideways if line.box.x1 < 0.12 or line.box.x0 > 0.88)
    return [Line(line.text, 1, line.box, line.box.width) for line in in_margin if line.box.width]


def read_front(paths: Sequence[Path]) -> Front:
    """Of one file, or several page images as a volume. Raises InputError."""
    with open_text(paths) as text:
        return front_of(text)


def _characters(pages: Sequence[Sequence[Line]]) -> int:
    return sum(map(len, {line.text for page in pages for line in page}))
