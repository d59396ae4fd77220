"""Makes the lines that a person is to check, from what OCR read on a page."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from engine.errors import InputError
from engine.geometry import Box, Size
from engine.ocr.page_lines import MOST_LINES, PageLines
from engine.text.hints import Hints, Slices
from engine.text.languages import likely_language
from engine.text.layer import Layer, Line, turned
from engine.text.packing import unpack

# Where nothing better is known, a word that its engine is less sure of is doubted.
SURE = 0.75


class DraftedLine(NamedTuple):
    text: str
    box: Box | None
    block: int
    doubts: Slices = ()


@dataclass(frozen=True)
class DraftedPage:
    lines: Sequence[DraftedLine] = ()
    language: str = ""
    turn: int = 0


def draft_page(packed: bytes, hints: Hints, size: Size) -> DraftedPage:
    """`size` is that of the page's image."""
    layer = unpack(packed)
    if len(layer.lines) > MOST_LINES:
        raise InputError(f"Its OCR has more than {MOST_LINES:,} lines, too many to check.")
    doubts = hints.doubts or list(map(_unsure_words, layer.lines))
    placed = PageLines.of(layer).on_image(*size).lines
    lines = [DraftedLine(*line, own) for line, own in zip(placed, doubts, strict=True)]
    for box in hints.lost:
        at = _place_for(box, lines, layer.turn)
        lines.insert(at, DraftedLine("", box, lines[at - 1].block if at else 0))
    return DraftedPage(lines, hints.language or _language_of(layer), layer.turn)


def _unsure_words(line: Line) -> Slices:
    found, end = [], 0
    for word in line.words:
        if word.text and (start := line.text.find(word.text, end)) >= 0:
            end = start + len(word.text)
            if word.confidence is not None and word.confidence < SURE:
                found.append((start, end))
    return found


def _place_for(lost: Box, lines: Sequence[DraftedLine], turn: int) -> int:
    """Below the nearest line of its column, or above that column's first, or else at the end."""
    lost = turned(lost, turn)
    boxes = ((index, turned(line.box, turn)) for index, line in enumerate(lines) if line.box)
    column = [(box.y0, index) for index, box in boxes if box.x0 < lost.x1 and lost.x0 < box.x1]
    if above := [one for one in column if one[0] <= lost.y0]:
        return max(above)[1] + 1
    return min(column)[1] if column else len(lines)


def _language_of(layer: Layer) -> str:
    if known := layer.missing_language or layer.language:
        return known
    return guess.tesseract_code if (guess := likely_language(layer.text)) else ""
