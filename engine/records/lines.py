"""A page's printed lines, cleaned of what typesetting adds, and which stands under which."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import regex

from engine.geometry import Box
from engine.reading.paged import Size
from engine.records.suggestion import Value
from engine.text.layer import Span
from engine.text.printed import PrintedLine

# No real page has more; the limits bound the time that one takes.
MAX_LINES = 300
MAX_LINE_CHARACTERS = 500
# Old bitmap fonts claim less, and their words come in scraps. OCR reads such pages better.
MIN_SIZE_PT = 2
# Sizes within this ratio are one type. OCR gives only heights, which vary with the letters.
SAME_SIZE, SAME_HEIGHT = 1.07, 1.4

NOTE_MARK = regex.compile(r"[\s\d,*∗†‡§¶⋆)(]+|\s*[a-h](,[a-h\d*])*[,)]?\s*")
CHEMICAL_SYMBOL = regex.compile(r"(?<!\w)\p{Lu}{1,2}$")
# A letter that its font does not name stays visible, so that a reader can put it right.
LOST_LETTER = regex.compile(r"(?<=\p{L})(?!\s)[\p{Co}\p{Cc}]+(?=\p{L})")
ORNAMENT = regex.compile(r"[*∗†‡§¶⋆\p{Co}\p{Cc}]|_{2,}|(?<!\p{L})\ufffd+(?!\p{L})")
LETTER_SPACED = regex.compile(r"(?<!\S)(?:\p{Lu} ){2,}\p{Lu}(?!\S)")
LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}


@dataclass(eq=False)
class Line:
    text: str
    page: int
    box: Box
    # The type size, as a fraction of the page's height.
    size: float
    # Empty for a line that OCR read.
    font: str = ""
    bold: bool = False
    italic: bool = False
    # The nearest lines that overlap it from left to right.
    above: "Line | None" = field(default=None, repr=False)
    below: "Line | None" = field(default=None, repr=False)

    def __getstate__(self) -> dict[str, object]:
        """Pickle would follow the neighbours down a whole page, past the limit on recursion."""
        return vars(self) | {"above": None, "below": None}

    def gap_to(self, lower: "Line") -> float:
        """The white space down to another line, in this one's type size."""
        return (lower.box.y0 - self.box.y1) / self.size

    def has_size_of(self, other: "Line") -> bool:
        ratio = max(self.size, other.size) / min(self.size, other.size)
        return ratio < (SAME_SIZE if self.font else SAME_HEIGHT)

    def has_type_of(self, other: "Line") -> bool:
        return self.has_size_of(other) and self.bold == other.bold


def page_lines(printed: Sequence[PrintedLine], page: int, size: Size) -> list[Line]:
    """The lines in the file's own order, with the pieces of each put together."""
    lines: list[Line] = []
    for piece in printed[:MAX_LINES]:
        line = _cleaned(piece, page, size)
        if line and lines and _continues(lines[-1], line, size):
            first = lines.pop()
            longer = max(first, line, key=lambda one: len(one.text))
            box = Box.around([first.box, line.box])
            lines.append(replace(longer, text=f"{first.text} {line.text}", box=box))
        elif line:
            lines.append(line)
    return link(lines)


def link(lines: list[Line]) -> list[Line]:
    """Give each of a page's lines its neighbours."""
    downwards = sorted(lines, key=lambda line: line.box.y0 + line.box.y1)
    for place, line in enumerate(downwards):
        line.below = next((one for one in downwards[place + 1 :] if _is_over(line, one)), None)
        line.above = next((one for one in downwards[:place][::-1] if _is_over(one, line)), None)
    return lines


def joined(lines: Iterable[Line]) -> str:
    """The lines as running text. A hyphen before a small letter is taken for a broken word."""
    text = "\n".join(line.text for line in lines)
    text = regex.sub(r"(?<=\p{Ll})[-\xad]\n(?=\p{Ll})", "", text)
    return " ".join(regex.sub(r"(?<=\w-)\n", "", text).replace("\xad", "-").split())


def value_at(text: str, confidence: float, lines: Sequence[Line]) -> Value:
    page = lines[0].page
    boxes = dict.fromkeys(line.box for line in lines if line.page == page)
    return Value(text, round(float(confidence), 3), page, tuple(boxes))


def _cleaned(printed: PrintedLine, page: int, size: Size) -> Line | None:
    main = max(printed.spans, key=lambda span: len(span.text.strip()))
    text = _plain_text(printed.spans, main)
    # Upright type is never taller than it is wide: the line runs up the margin.
    sideways = len(text) > 5 and printed.box.height * size.height > printed.box.width * size.width
    if sideways or main.size_pt < MIN_SIZE_PT or not regex.search(r"\w", text):
        return None
    size_pt = main.size_pt
    if main.text.isupper():
        # Small capitals are set as two sizes, of which the larger is the line's.
        size_pt = max(span.size_pt for span in printed.spans if span.text.strip())
    bold = main.bold or "bold" in main.font.lower()
    return Line(text, page, printed.box, size_pt / size.height, main.font, bold, main.italic)


def _plain_text(spans: Sequence[Span], main: Span) -> str:
    text = ""
    for span in spans:
        is_note = span.size_pt < 0.85 * main.size_pt and _is_mark(span)
        # Two spaces, since a note's mark often stands in place of the comma between two names.
        text += "  " if is_note and not CHEMICAL_SYMBOL.search(text[-4:]) else span.text
    text = text[:MAX_LINE_CHARACTERS].translate(LIGATURES)
    if LETTER_SPACED.search(text):
        text = _closed_up(spans, text)
    text = ORNAMENT.sub(" ", LOST_LETTER.sub("\ufffd", text))
    return unicodedata.normalize("NFC", text).strip()


def _is_mark(span: Span) -> bool:
    return bool(span.text.strip() and NOTE_MARK.fullmatch(span.text))


def _closed_up(spans: Sequence[Span], text: str) -> str:
    """Undo letter-spacing. A word space is wider, or a span of its own."""
    if len(spans) > 1 and all(len(span.text) > 2 or span.text.isspace() for span in spans):
        text = "".join("  " if span.text.isspace() else span.text for span in spans)
    return LETTER_SPACED.sub(lambda found: found[0].replace(" ", ""), text)


def _continues(left: Line, right: Line, size: Size) -> bool:
    overlap = min(left.box.y1, right.box.y1) - max(left.box.y0, right.box.y0)
    gap = (right.box.x0 - left.box.x1) * size.width / size.height
    return (
        overlap > 0.6 * max(left.box.height, right.box.height)
        and -0.5 < gap / left.size < 1
        and len(left.text) + len(right.text) < MAX_LINE_CHARACTERS
    )


def _is_over(upper: Line, lower: Line) -> bool:
    a, b = upper.box, lower.box
    return a.x0 < b.x1 and b.x0 < a.x1 and b.y0 + b.y1 - a.y0 - a.y1 > min(a.height, b.height)
