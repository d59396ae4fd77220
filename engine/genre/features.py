"""Measures a document on a few of its pages, so that a long one costs no more than a short one."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
import regex
from numpy.typing import NDArray

from engine.genre.appearance import GRID_SIDE, image_grid, measure_appearance
from engine.genre.cues import Places, cue_strengths, find_cues
from engine.genre.layout import HEADING_SCALE, Page, body_size, measure_layout, shape_pairs
from engine.genre.marks import measure_marks
from engine.genre.sampling import find_front, read_sample
from engine.genre.sequences import word_pairs
from engine.reading.documents import open_document
from engine.reading.paged import PagedDocument
from engine.text.documents import FIRST_SAMPLED, DocumentText, open_text
from engine.text.languages import likely_language

# Raise this whenever the same file would give other features.
EXTRACTOR_VERSION = 4
# Models from this version on still read them. Raise it when a feature comes, goes or changes scale.
OLDEST_EXTRACTOR = 2

WORD = regex.compile(r"\p{L}[\p{L}\p{M}\u200c\u200d]*")
ADDRESS_MARKS = ("@", "://", "www.")
ADDRESS = re.compile(rf"(?<!\S)\S*?(?:{'|'.join(map(re.escape, ADDRESS_MARKS))})\S*")
MEASURES = ("font_changes", "font_size_range_pt", "pages", "word_length", "front_page_words")
# Fewer words than this are too few to show either a subject or a layout.
MIN_TEXT_WORDS = 20
TITLE_LINES = 4
OPENING_WORDS = 80
NEAR_TITLE_CHARACTERS = 500
EXCERPT_CHARACTERS = 3000
MM_A_POINT = 25.4 / 72


@dataclass(frozen=True)
class Features:
    """What is known of a document before any model sees it."""

    # The image grid's bits in hexadecimal, or "" if no sampled page has any ink.
    grid: str
    # The paper's stylistic measures.
    measures: dict[str, float]
    # Counts of the words as printed: case tells common words from names.
    words: dict[str, int]
    # Counts of the first words and of those in headings, in lower case.
    prominent_words: dict[str, int] = field(default_factory=dict)
    # For each cue found, the counts of its phrases.
    cues: dict[str, dict[str, float]] = field(default_factory=dict)
    # Counts of pairs of function words, word shapes and line shapes.
    sequences: dict[str, int] = field(default_factory=dict)
    layout: dict[str, float] = field(default_factory=dict)
    appearance: dict[str, float] = field(default_factory=dict)
    marks: dict[str, float] = field(default_factory=dict)
    # ISO 639-1, or "" if the text does not tell.
    language: str = ""
    # Running text from each sampled page.
    excerpt: str = ""
    # What is wrong with the text layer, and why OCR did not make up for it.
    text_fault: str = ""
    ocr_fault: str = ""
    extractor_version: int = EXTRACTOR_VERSION

    def as_record(self) -> dict[str, Any]:
        """JSON types only. A record is stale if its "extractor_version" is not the present one."""
        return {one.name: getattr(self, one.name) for one in fields(self)}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        return cls(**record)

    def grid_cells(self) -> NDArray[np.uint8]:
        return np.unpackbits(np.frombuffer(bytes.fromhex(self.grid), np.uint8), count=GRID_SIDE**2)

    @cached_property
    def cue_strengths(self) -> NDArray[np.float64]:
        return cue_strengths(self.cues, self.marks)

    @cached_property
    def folded_words(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for word, count in self.words.items():
            counts[word.lower()] += count
        return counts


def read_features(paths: Sequence[Path], language: str = "") -> Features:
    """Measure one file, or several page images as a volume."""
    with open_text(paths, language) as text:
        return measure(text.document, text)


def features_from(paths: Sequence[Path | None], text: DocumentText) -> Features:
    """The same, given its stored text."""
    with open_document(paths) as document:
        return measure(document, text)


def measure(document: PagedDocument, text: DocumentText) -> Features:
    front, sample = find_front(document, text), read_sample(text)
    pages, page_count = sample.pages, document.page_count
    texts = [_plain(page.texts) for page in pages]
    words = list(map(WORD.findall, texts))
    all_words = [word for page in words for word in page]
    title = _plain(_title_lines(pages))
    prominent = all_words[:OPENING_WORDS] + WORD.findall(f"{title} {_plain(_headings(pages))}")
    opening, rest = " ".join(texts[:FIRST_SAMPLED]), " ".join(texts[FIRST_SAMPLED:])
    shows_layout = sample.is_placed and len(all_words) >= MIN_TEXT_WORDS
    lines = [line for page in pages for line in page.texts]
    fonts = {span.font for page in pages for line in page.lines for span in line.spans}
    excerpt = _excerpt([own for page, own in zip(pages, texts, strict=True) if page.lines])
    guess = likely_language(excerpt)
    language = guess.code if guess else ""
    # Only a PDF says how large its pages are.
    sheet_mm = max(text[0].size) * MM_A_POINT if document.format == "PDF" else 0
    return Features(
        grid=np.packbits(image_grid(front)).tobytes().hex() if front is not None else "",
        measures=_measures(pages, words, page_count),
        words=dict(Counter(all_words)),
        prominent_words=dict(Counter(map(str.lower, prominent))),
        cues=find_cues(
            Places(title, opening, rest, lines, " ".join(sorted(fonts)), _near_title(pages)),
            language,
        ),
        sequences=word_pairs(texts) | shape_pairs(pages),
        layout=measure_layout(pages, page_count) if shows_layout else {},
        appearance=measure_appearance(front, page_count) if front is not None else {},
        marks=measure_marks(pages, front, page_count, sheet_mm),
        language=language,
        excerpt=excerpt,
        text_fault=sample.fault,
        ocr_fault=sample.ocr_fault,
    )


def _plain(lines: Sequence[str]) -> str:
    text = " ".join(lines)
    if any(mark in text for mark in ADDRESS_MARKS):
        # Addresses hold names in lower case, which would pass for common words.
        text = ADDRESS.sub("", text)
    return unicodedata.normalize("NFKC", text)


def _excerpt(texts: Sequence[str]) -> str:
    each = EXCERPT_CHARACTERS // (len(texts) or 1)
    return "\n".join(text[max(len(text) - each, 0) // 2 :][:each] for text in texts)


def _title_lines(pages: Sequence[Page]) -> list[str]:
    """The largest and the topmost lines of the first page that has any."""
    page = next((page for page in pages if page.lines), pages[0])
    places = [place for place, text in enumerate(page.texts) if len(text) > 3]
    largest = sorted(places, key=lambda place: -page.type_sizes[place])[:TITLE_LINES]
    topmost = sorted(places, key=lambda place: page.lines[place].box.y0)[:TITLE_LINES]
    chosen = places if len(places) <= 3 * TITLE_LINES else sorted({*largest, *topmost})
    return [page.texts[place] for place in chosen if len(page.texts[place]) < 80]


def _near_title(pages: Sequence[Page]) -> str:
    """The first words, which may follow a letterhead, and the title of a page behind the cover."""
    first, *others = [page for page in pages if page.lines] or pages
    behind = _title_lines(others) if others else []
    return _plain([" ".join(first.texts)[:NEAR_TITLE_CHARACTERS], *behind])


def _headings(pages: Sequence[Page]) -> list[str]:
    large = HEADING_SCALE * body_size(pages)
    return [
        text
        for page in pages
        for line, text, size in zip(page.lines, page.texts, page.type_sizes, strict=True)
        if len(text) < 50 and (size > large or line.spans[0].bold or text.isupper())
    ]


def _measures(
    pages: Sequence[Page], words: Sequence[Sequence[str]], page_count: int
) -> dict[str, float]:
    spans = [s for page in pages for line in page.lines for s in line.spans if s.text.strip()]
    fonts = [(span.font, round(span.size_pt)) for span in spans]
    sizes = [size for _, size in fonts] or [0]
    lengths = [len(word) for page in words for word in page] or [0]
    return {
        "font_changes": sum(before != after for before, after in pairwise(fonts)) / len(pages),
        "font_size_range_pt": max(sizes) - min(sizes),
        "pages": page_count,
        "word_length": sum(lengths) / len(lengths),
        "front_page_words": len(words[0]),
    }
