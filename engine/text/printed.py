"""A page's lines as analyses measure them: upright, legible, and each with a place and a size."""

from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from engine.geometry import Box, Size
from engine.text.documents import PageText
from engine.text.layer import Gap, Layer, Line, Source, Span, turned

# A text without boxes is set evenly, as if its page had at least so many lines.
LEAST_ROWS = 40
# That of Tesseract's invisible text, which may lie over a picture too small to pass for a scan.
OCR_FONT = "GlyphLess"


class PrintedLine(NamedTuple):
    text: str
    box: Box
    spans: tuple[Span, ...]


@dataclass(frozen=True)
class PrintedPage:
    size: Size
    lines: list[PrintedLine]
    # Whether the spans have real fonts. Otherwise a line is one span, whose size is its height.
    is_type: bool = True
    # Whether the boxes are where the lines stand.
    is_placed: bool = True


def type_lines(layer: Layer) -> list[PrintedLine]:
    """None unless they have real fonts and sizes."""
    lines = _as_typeset(layer.lines) if layer.source == Source.PDF else []
    return [line for line in lines if OCR_FONT not in line.spans[0].font]


def _as_typeset(lines: list[Line]) -> list[PrintedLine]:
    return [PrintedLine(line.text, line.box, line.spans) for line in lines if line.box]


def as_printed(page: PageText, *, trusts_hidden_type: bool = False) -> PrintedPage:
    """The text hidden under a scan has the fonts and sizes that some OCR program guessed."""
    layer = page.layer
    lines = [] if layer.gap == Gap.GARBLED and layer is not page.chosen else layer.lines
    if layer.source == Source.PDF or (layer.source == Source.PDF_OCR and trusts_hidden_type):
        return PrintedPage(page.size, _as_typeset(lines))
    size = Size(*page.size[::-1]) if layer.turn % 180 else page.size
    lines = [line for line in lines if line.is_legible]
    boxes = own_boxes(lines, layer.turn)
    return PrintedPage(
        size,
        [
            PrintedLine(line.text, box, (Span(line.text, "", box.height * size.height),))
            for line, box in zip(lines, boxes or even_boxes(lines), strict=True)
        ],
        is_type=False,
        is_placed=bool(boxes),
    )


def own_boxes(lines: list[Line], turn: int) -> list[Box]:
    """None unless each has one. Lines that have only their region's box share it out."""
    boxes = [turned(line.box, turn) for line in lines if line.box]
    if len(boxes) < len(lines):
        return []
    shared = []
    for box, run in groupby(boxes):
        step = box.height / (count := len(list(run)))
        tops = (box.y0 + row * step for row in range(count))
        shared += [Box(box.x0, top, box.x1, top + step) for top in tops]
    return shared


def even_boxes(lines: list[Line]) -> list[Box]:
    step = 0.8 / max(len(lines), LEAST_ROWS)
    longest = max([80, *(len(line.text) for line in lines)])
    return [
        Box(0.1, 0.1 + row * step, 0.1 + 0.8 * len(line.text) / longest, 0.1 + (row + 0.8) * step)
        for row, line in enumerate(lines)
    ]
