"""Reads the front of a document: its cover, its title page and what follows them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import regex

from engine.records.lines import Line, link, page_lines
from engine.text.documents import DocumentText, front_pages, is_scanned, middle_page, open_text
from engine.text.layer import Source
from engine.text.printed import as_printed

# Once two pages or more have given this many characters, the front matter is over.
ENOUGH_CHARACTERS = 7000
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


def front_of(text: DocumentText) -> Front:
    pages: list[list[Line]] = []
    turns: dict[int, int | None] = {}
    for index in front_pages(text.page_count):
        # Even guessed sizes and bold tell a title from its byline better than heights do.
        printed = as_printed(text[index], trusts_hidden_type=True)
        if lines := page_lines(printed.lines, index + 1, printed.size):
            pages.append(lines)
            turns[index + 1] = text[index].layer.turn if printed.is_placed else None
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
    return Front(pages, middle[:ENOUGH_CHARACTERS], note, is_misread, turns)


def read_front(paths: Sequence[Path]) -> Front:
    """Of one file, or several page images as a volume. Raises InputError."""
    with open_text(paths) as text:
        return front_of(text)


def _characters(pages: Sequence[Sequence[Line]]) -> int:
    return sum(map(len, {line.text for page in pages for line in page}))
