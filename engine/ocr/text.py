"""Prepares a text for comparison, and says what its characters and words are."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import regex

from engine.errors import InputError
from engine.geometry import Box
from engine.ocr.page_lines import PageLines
from engine.text.formats import parse_text_file
from engine.text.formats.pages import Frame
from engine.text.layer import Layer
from engine.text.spacing import UNSPACED_BLOCKS, has_unspaced, join_lines

# Raised by each release in which `read_text` can give another text for the same file, so that
# stored texts can be told to be out of date. That of 0.1.0 is 1.
READING_REVISION = 2
# About two long books. `alignment` also limits how much texts of this length may differ.
MAX_CODE_POINTS = 1_000_000
# Normalising and segmenting take quadratic time in the length of a run of these.
MAX_MARKS_IN_A_ROW = 500

DIRECTION_MARKS = regex.compile("[\ufeff\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
ENDLESS_MARKS = regex.compile(rf"(?<![\p{{M}}\p{{RI}}])[\p{{M}}\p{{RI}}]{{{MAX_MARKS_IN_A_ROW}}}")
# Far quicker to rule out, and every mark lies in this range.
ENDLESS_WORD = re.compile(f"[^\0-\u02ff]{{{MAX_MARKS_IN_A_ROW}}}")
CLUSTER = regex.compile(r"\X")
WORD = rf"(?=[{UNSPACED_BLOCKS}])\X|[^\s{UNSPACED_BLOCKS}]+"


@dataclass(frozen=True)
class Region:
    text: str
    box: Box


@dataclass(frozen=True)
class TranscriptPage:
    """A layer's text as it is compared."""

    text: str
    # In reading order; none if the file gives no regions or no page size.
    regions: tuple[Region, ...] = ()
    # Only if they were asked for, and have boxes. No score depends on them.
    lines: PageLines = field(default=PageLines(), compare=False)


@dataclass(frozen=True)
class Transcript:
    format: str
    # Empty for a PDF or an office document.
    encoding: str
    pages: list[TranscriptPage]


def read_text(data: bytes, encoding: str = "", with_lines: bool = False) -> Transcript:
    """A truth or output file, with the text of its pages and regions normalised."""
    file = parse_text_file(data, encoding, Frame(is_detailed=False))
    pages = list(map(_normalised, file.pages))
    if with_lines and len(pages) == 1 and file.pages[0].size:
        # A fault in the lines' own markup costs only their boxes.
        with suppress(InputError):
            (detailed,) = parse_text_file(data, encoding).pages
            pages = [replace(pages[0], lines=_placed_lines(detailed, pages[0].text))]
    return Transcript(file.format, file.encoding, pages)


def as_one_page(pages: Sequence[TranscriptPage]) -> TranscriptPage:
    """A file's normalised pages as one text. Regions of different pages cannot be kept."""
    if len(pages) == 1:
        return pages[0]
    text = join_lines([line for page in pages for line in page.text.splitlines()])
    _check_length(text)
    return TranscriptPage(text)


def _normalised(page: Layer) -> TranscriptPage:
    text = normalise(page.text)
    regions = (Region(normalise(block.text), block.box) for block in page.blocks if block.box)
    return TranscriptPage(text, tuple(region for region in regions if region.text))


def _placed_lines(page: Layer, text: str) -> PageLines:
    found = PageLines.of(page)
    lines = (line._replace(text=normalise(line.text)) for line in found.lines)
    found = replace(found, lines=tuple(line for line in lines if line.text)).fitted(text)
    return found if found.has_boxes else PageLines()


def _check_length(text: str) -> None:
    if len(text) > MAX_CODE_POINTS:
        raise InputError(
            f"This text is longer than {MAX_CODE_POINTS:,} characters. Split it by page."
        )


def normalise(text: str) -> str:
    """NFC without direction marks, and with one space or one newline between words.

    Newlines are kept for showing the text. In every comparison they count as spaces, so there
    is none between lines that run on in a script without spaces.
    """
    _check_length(text)
    text = DIRECTION_MARKS.sub("", text)
    if ENDLESS_WORD.search(text) and ENDLESS_MARKS.search(text):
        raise InputError(
            f"This text has {MAX_MARKS_IN_A_ROW} or more accents or signs in a row, with no "
            "letter. The file is probably damaged: export it again."
        )
    lines = (" ".join(line.split()) for line in unicodedata.normalize("NFC", text).splitlines())
    return join_lines(list(filter(None, lines)))


def on_one_line(text: str) -> str:
    """A normalised text as it is compared. Offsets stay the same."""
    return text.replace("\n", " ")


def characters(text: str) -> list[str]:
    """Grapheme clusters: a letter with its accents, or a conjunct with its vowel sign."""
    return CLUSTER.findall(on_one_line(text))


def words(text: str) -> list[str]:
    """In a script without spaces, each character counts as a word."""
    return regex.findall(WORD, text) if has_unspaced(text) else text.split()
