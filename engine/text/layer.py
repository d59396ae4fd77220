"""A text layer: one page's text from one source, with nothing filtered out of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple, Self

from engine.geometry import Box, Raster

# Below this, a line that OCR read is a picture, or another script taken for letters.
LEAST_CONFIDENCE = 0.5
# Proportions that differ by less are those of one picture, scaled and rounded.
SHAPE_TOLERANCE = 0.02
# The EXIF orientation that asks for each clockwise turn.
ORIENTATIONS = {0: 1, 90: 6, 180: 3, 270: 8}


class Source(StrEnum):
    # Born-digital type, which alone has real fonts and sizes.
    PDF = "pdf"
    # Invisible text over a scan.
    PDF_OCR = "pdf-ocr"
    FILE = "file"
    OCR = "ocr"


class Gap(StrEnum):
    """Why the text in a page's own file will not do."""

    NONE = ""
    NO_TEXT = "No text layer"
    GARBLED = "Garbled text layer"
    # The page shows print that its text does not cover, as a scan under a stamp does.
    UNCOVERED = "Too little text"


class Word(NamedTuple):
    text: str
    box: Box | None
    # From 0 to 1.
    confidence: float | None = None


class Span(NamedTuple):
    """A stretch of a line that is set in one font."""

    text: str
    font: str
    size_pt: float
    bold: bool = False
    italic: bool = False


class Line(NamedTuple):
    # Lines that have no places of their own may be given as one, with newlines.
    text: str
    box: Box | None = None
    words: tuple[Word, ...] = ()
    spans: tuple[Span, ...] = ()

    @property
    def is_legible(self) -> bool:
        confidence = mean_confidence(self.words)
        return confidence is None or confidence >= LEAST_CONFIDENCE


class Block(NamedTuple):
    lines: tuple[Line, ...]
    box: Box | None = None

    @property
    def text(self) -> str:
        return "\n".join([line.text for line in self.lines])


@dataclass(frozen=True)
class Layer:
    # In reading order. Boxes are fractions of the page as it is shown.
    blocks: tuple[Block, ...] = ()
    source: Source = Source.FILE
    # A file's format, or the program that read the page.
    producer: str = ""
    # What OCR read it as, in Tesseract's codes joined by "+".
    language: str = ""
    # The language that the page is in, if our OCR lacks it.
    missing_language: str = ""
    # The degrees by which to turn the page clockwise, for its text to stand upright.
    turn: int = 0
    # Only a PDF's layer can have one.
    gap: Gap = Gap.NONE
    # The page's width and height in a file's own unit, if it says.
    size: Sequence[float] | None = None
    # The OCR program that a file or a PDF names, if any.
    software: str = ""

    @classmethod
    def of_text(cls, text: str) -> Self:
        return cls((Block((Line(text),)),))

    @cached_property
    def text(self) -> str:
        return "\n".join([block.text for block in self.blocks])

    @cached_property
    def lines(self) -> list[Line]:
        """Those that say something, one by one."""
        return [one for block in self.blocks for one in separate_lines(block)]

    @cached_property
    def confidence(self) -> float | None:
        return mean_confidence([word for line in self.lines for word in line.words])

    @property
    def engine(self) -> str:
        """What read the page, if that is known."""
        return self.producer if self.source == Source.OCR else self.software

    @property
    def is_empty(self) -> bool:
        return not self.text.strip()

    def is_of_another_shape(self, width: float, height: float) -> bool:
        """Than this picture, so that its boxes may miss their words."""
        if not self.size or min(*self.size, width, height) <= 0:
            return False
        return abs(self.size[0] / self.size[1] * height / width - 1) > SHAPE_TOLERANCE

    def text_within(self, box: Box) -> str:
        return "\n".join(line.text for line in self.lines if line.box and box.holds(line.box))


def separate_lines(block: Block) -> Iterator[Line]:
    for line in block.lines:
        if "\n" in line.text:
            yield from (Line(text, line.box) for text in line.text.splitlines() if text.strip())
        elif line.text.strip():
            yield line


def mean_confidence(words: Sequence[Word]) -> float | None:
    """Of a character, so that specks read as words count for little."""
    known = [(len(one.text), one.confidence) for one in words if one.confidence is not None]
    characters = sum(length for length, _ in known)
    return sum(length * sure for length, sure in known) / characters if characters else None


def turned(box: Box, degrees: int) -> Box:
    """Where a box lies once its page has been turned clockwise."""
    return Raster(1, 1, ORIENTATIONS[degrees % 360]).upright(box) if degrees else box
