"""Breaks paragraphs into lines and columns. Lengths are points from the top left of the page."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from engine.errors import InputError
from engine.ocr.synthesis.plans import Paragraph, Sheet
from engine.ocr.synthesis.recipe import PAGE_SIZES_PT
from engine.ocr.synthesis.shaping import ShapedWord, Shaper, Typecase

MARGIN_PT = 54
GUTTER_PT = 24
# In ems. Lines move further apart where stacked consonants would otherwise touch the next.
ABOVE_BASELINE = 1.1
BELOW_BASELINE = 0.5
CLEARANCE = 0.08
PARAGRAPH_GAP = 0.6
# Characters and syllables stand well apart, so that each is plainly a word of its own.
INVENTORY_SPACE = 0.8

Edges = tuple[float, float, float, float]


@dataclass(frozen=True)
class Word:
    shaped: ShapedWord
    x: float


@dataclass(frozen=True)
class Line:
    words: list[Word]
    baseline: float
    size_pt: float
    shaper: Shaper
    # Its paragraph's place on the sheet, and its column: a region is the lines that share both.
    region: tuple[int, int]

    @property
    def text(self) -> str:
        return " ".join(word.shaped.text for word in self.words)

    def edges(self, word: Word) -> Edges:
        """Of a word's ink: left, top, right and bottom."""
        ink, size = word.shaped, self.size_pt
        return (
            word.x + ink.left * size,
            self.baseline - ink.top * size,
            word.x + ink.right * size,
            self.baseline - ink.bottom * size,
        )


def set_sheet(sheet: Sheet, typecase: Typecase) -> list[Line]:
    return list(set_lines(sheet.paragraphs, sheet.kind, sheet.columns, sheet.page_size, typecase))


def text_of(lines: Iterable[Line]) -> str:
    return "".join(f"{line.text}\n" for line in lines)


def set_lines(
    paragraphs: Iterable[Paragraph], kind: str, columns: int, page_size: str, typecase: Typecase
) -> Iterator[Line]:
    """As many lines as fit one page."""
    page_width, page_height = PAGE_SIZES_PT[page_size]
    width = (page_width - 2 * MARGIN_PT - (columns - 1) * GUTTER_PT) / columns
    column, y = 0, float(MARGIN_PT)
    for index, paragraph in enumerate(paragraphs):
        shaper, size = typecase.shaper(paragraph.font, paragraph.language), paragraph.size_pt
        space = shaper.space if kind == "paragraphs" else INVENTORY_SPACE
        for words in _broken(paragraph, shaper, space * size, width):
            above = size * max(ABOVE_BASELINE, *(word.shaped.top + CLEARANCE for word in words))
            below = size * max(BELOW_BASELINE, *(CLEARANCE - word.shaped.bottom for word in words))
            if y + above + below > page_height - MARGIN_PT:
                column, y = column + 1, MARGIN_PT
            if column == columns:
                return
            left = MARGIN_PT + column * (width + GUTTER_PT)
            placed = [Word(word.shaped, left + word.x) for word in words]
            yield Line(placed, y + above, size, shaper, (index, column))
            y += above + below
        y += PARAGRAPH_GAP * size


def _broken(
    paragraph: Paragraph, shaper: Shaper, space: float, width: float
) -> Iterator[Sequence[Word]]:
    words: list[Word] = []
    x = 0.0
    for text in paragraph.text.split():
        shaped = shaper.shape(text)
        advance = shaped.advance * paragraph.size_pt
        if advance > width:
            raise InputError(
                f"“{text}” is wider than a column in {paragraph.font} at {paragraph.size_pt:g} "
                "points. Use a smaller size, fewer columns or a larger page."
            )
        if x + advance > width:
            yield words
            words, x = [], 0.0
        words.append(Word(shaped, x))
        x += advance + space
    if words:
        yield words
