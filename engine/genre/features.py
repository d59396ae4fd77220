"""Measures a document on a few of its pages, so that a long one costs no more than a short one."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
import regex
from numpy.typing import NDArray

from engine.reading.documents import open_document
from engine.reading.paged import PagedDocument, Pixels, TextLine

# Raise this whenever the same file would give other features.
EXTRACTOR_VERSION = 1

OPENING_PAGES = 3
LATER_PAGES = 4

# Section 2 of the paper: a cell is set when more than one pixel is darker than 245.
GRID_SIDE = 66
DARKER_THAN = 245
RENDER_PX = 6 * GRID_SIDE
# Ink is told from the page's own tone, since scanned paper is rarely white.
INK_CONTRAST = 32
INK_SHARE = 0.0005

WORD = regex.compile(r"\p{L}[\p{L}\p{M}\u200c\u200d]*")
ADDRESS = regex.compile(r"@|://|www\.")
MEASURES = ("font_changes", "font_size_range_pt", "pages", "word_length", "front_page_words")


@dataclass(frozen=True)
class Features:
    """What is known of a document before any model sees it."""

    # The image grid's bits in hexadecimal, or "" if no sampled page has any ink.
    grid: str
    measures: dict[str, float]
    # Counts of the words as printed: case tells common words from names.
    words: dict[str, int]
    extractor_version: int = EXTRACTOR_VERSION

    def as_record(self) -> dict[str, Any]:
        """JSON types only. A record is stale if its "extractor_version" is not the present one."""
        return asdict(self)

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        return cls(**record)

    def grid_cells(self) -> NDArray[np.uint8]:
        return np.unpackbits(np.frombuffer(bytes.fromhex(self.grid), np.uint8), count=GRID_SIDE**2)

    @cached_property
    def folded_words(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for word, count in self.words.items():
            counts[word.lower()] += count
        return counts


def read_features(paths: Sequence[Path]) -> Features:
    """Measure one file, or several page images as a volume."""
    with open_document(paths) as document:
        indexes = sample_pages(document.page_count)
        pages = [document.lines(index) for index in indexes]
        words = [_words(lines) for lines in pages]
        return Features(
            grid=_first_inked_grid(document, indexes),
            measures=_measures(pages, words, document.page_count),
            words=dict(Counter(word for page in words for word in page)),
        )


def sample_pages(page_count: int) -> list[int]:
    """The first three pages, three spread through the document, and the last."""
    if page_count <= OPENING_PAGES + LATER_PAGES:
        return list(range(page_count))
    later = np.linspace(OPENING_PAGES - 1, page_count - 1, LATER_PAGES + 1)[1:]
    return [*range(OPENING_PAGES), *map(int, later)]


def image_grid(pixels: Pixels) -> NDArray[np.bool_]:
    dark_counts = (pixels < DARKER_THAN).astype(np.int32)
    for axis, length in enumerate(pixels.shape):
        starts = np.arange(GRID_SIDE) * length // GRID_SIDE
        dark_counts = np.add.reduceat(dark_counts, starts, axis)
    return dark_counts > 1


def _first_inked_grid(document: PagedDocument, indexes: Sequence[int]) -> str:
    # The paper takes page 1, but a scanned book often opens with an empty leaf.
    for index in indexes:
        pixels = document.render(index, RENDER_PX)
        if np.mean(np.abs(pixels - np.median(pixels)) > INK_CONTRAST) > INK_SHARE:
            return np.packbits(image_grid(pixels)).tobytes().hex()
    return ""


def _words(lines: Sequence[TextLine]) -> list[str]:
    text = unicodedata.normalize("NFKC", " ".join(line.text for line in lines))
    if ADDRESS.search(text):
        # Addresses hold names in lower case, which would pass for common words.
        text = " ".join(token for token in text.split() if not ADDRESS.search(token))
    return WORD.findall(text)


def _measures(
    pages: Sequence[Sequence[TextLine]], words: Sequence[Sequence[str]], page_count: int
) -> dict[str, float]:
    spans = [span for lines in pages for line in lines for span in line.spans if span.text.strip()]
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
