"""A page's printed lines, cleaned of what typesetting adds, and which stands under which."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

import regex

from engine.geometry import Box, Size
from engine.records.phrases import UNSPACED
from engine.records.suggestion import Value
from engine.text.hyphens import unbroken
from engine.text.layer import Span
from engine.text.printed import PrintedLine

# No real page has more; the limits bound the time that one takes.
MAX_LINES = 300
MAX_LINE_CHARACTERS = 500
# Old bitmap fonts claim less, and their words come in scraps. OCR reads such pages better.
MIN_SIZE_PT = 2
# Sizes within this ratio are one type. OCR gives only heights, which vary with the letters.
SAME_SIZE, SAME_HEIGHT = 1.07, 1.4

NOTE_MARK = regex.compile(r"[\s\d,*∗†‡§¶⋆#)(\p{So}]+|\s*[a-z\d](, ?[a-z\d*∗†])*[,)]?\s*")
CHEMICAL_SYMBOL = regex.compile(r"(?<!\w)\p{Lu}{1,2}$")
# A letter that its font does not name stays visible, so that a reader can put it right.
LOST_LETTER = regex.compile(r"(?<=\p{L})(?!\s)[\p{Co}\p{Cc}]+(?=\p{L})")
# The star of "A* search" and "C*-algebra" is none.
ORNAMENT = regex.compile(
    r"(?<!\b\p{Lu})[*∗]|(?<=\w\w)[*∗]|[†‡¶⋆\p{Co}\p{Cc}]|§(?! ?\d)|_{2,}"
    r"|(?<!\p{L})\ufffd+(?!\p{L})"
)
INVISIBLE = regex.compile(r"[\u200b\u200e\u200f\u2060\ufeff\u202a-\u202e]")
LETTER_SPACED = regex.compile(r"(?<!\S)(?:(?:\p{Lu} ){2,}\p{Lu}|(?:\p{LC} ){4,}\p{LC})(?!\S)")
TEX_COPYRIGHT = regex.compile(r"c ?\u20dd|\u20dd ?c\b")
RIGHT_TO_LEFT = regex.compile(r"[\p{Arabic}\p{Hebrew}]")
NEEDLESS_SPACE = regex.compile(rf"(?<=[{UNSPACED}，、：]) (?=[{UNSPACED}])")
SAYS_SOMETHING = regex.compile(r"\w")
# So many of the lines before one are searched for its double.
OVERPRINT_REACH = 4
LONGEST_LABEL = 30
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
    # Whether its letters were spaced out, so that its words may have run together.
    is_spaced_out: bool = False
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
    for piece in _worth_reading(printed):
        line = _cleaned(piece, page, size)
        if line is None or any(_overprints(one, line) for one in lines[-OVERPRINT_REACH:]):
            continue
        lines.append(line)
        while len(lines) > 1 and (whole := _as_one(lines[-2], lines[-1], size)):
            lines[-2:] = [whole]
    return link(lines)


def is_sideways(line: PrintedLine, size: Size) -> bool:
    """Upright type is never taller than it is wide."""
    return len(line.text) > 5 and line.box.height * size.height > line.box.width * size.width


def _worth_reading(printed: Sequence[PrintedLine]) -> Sequence[PrintedLine]:
    """A map's title may come after thousands of labels, so the largest type is always read."""
    if len(printed) <= MAX_LINES:
        return printed
    worded = [line for line in printed if regex.search(r"\p{L}{2}|\d{4}", line.text)]
    by_size = sorted(range(len(worded)), key=lambda row: -worded[row].spans[0].size_pt)
    kept = {*by_size[: MAX_LINES // 4], *range(len(worded))[: MAX_LINES * 3 // 4]}
    return [worded[row] for row in sorted(kept)]


def _overprints(first: Line, second: Line) -> bool:
    """A shadow, an outline and a false bold are all made by printing a line twice."""
    shift = abs(first.box.x0 - second.box.x0) + abs(first.box.y0 - second.box.y0)
    return first.text == second.text and shift < first.size / 2


def _as_one(first: Line, second: Line, size: Size) -> Line | None:
    leftwards = RIGHT_TO_LEFT.search(first.text) and RIGHT_TO_LEFT.search(second.text)
    if _continues(first, second, size):
        texts = (second.text, first.text) if leftwards else (first.text, second.text)
    elif leftwards and _continues(second, first, size):
        texts = (first.text, second.text)
    else:
        return None
    longer = max(first, second, key=lambda one: len(one.text))
    return replace(longer, text=" ".join(texts), box=Box.around([first.box, second.box]))


def link(lines: list[Line]) -> list[Line]:
    """Give each of a page's lines its neighbours."""
    downwards = sorted(lines, key=lambda line: line.box.y0 + line.box.y1)
    for place, line in enumerate(downwards):
        line.below = next((one for one in downwards[place + 1 :] if _is_over(line, one)), None)
        line.above = next((one for one in downwards[:place][::-1] if _is_over(one, line)), None)
    return lines


def beside(line: Line, page: Sequence[Line], *, before: bool = False) -> Line | None:
    """The next on its row to the right, or else the one `before` it, as a label and its value."""
    middle = (line.box.y0 + line.box.y1) / 2
    row = [one for one in page if one.box.y0 < middle < one.box.y1]
    row.sort(key=lambda one: one.box.x0, reverse=before)
    return next(iter(row[row.index(line) + 1 :]), None) if line in row else None


def label_of(line: Line, page: Sequence[Line]) -> str:
    """The few words to its left, or else above it, that may say what it is."""
    near = line.above if line.above and line.above.gap_to(line) < 2 else None
    labels = [one.text for one in (beside(line, page, before=True), near) if one]
    short = [text for text in labels if len(text) <= LONGEST_LABEL]
    return max(short, key=lambda text: text.endswith((":", "：")), default="")


def joined(lines: Iterable[Line], is_word: Callable[[str], bool] = lambda _: False) -> str:
    """The lines as running text. A hyphen at a line's end stays between two whole words."""
    return NEEDLESS_SPACE.sub("", unbroken("\n".join(line.text for line in lines), is_word))


def value_at(text: str, confidence: float, lines: Sequence[Line]) -> Value:
    page = lines[0].page
    boxes = dict.fromkeys(line.box for line in lines if line.page == page)
    return Value(text, round(float(confidence), 3), page, tuple(boxes))


def _cleaned(printed: PrintedLine, page: int, size: Size) -> Line | None:
    main = max(printed.spans, key=lambda span: len(span.text.strip()))
    text = _plain_text(printed.spans, main)
    if is_sideways(printed, size) or main.size_pt < MIN_SIZE_PT or not SAYS_SOMETHING.search(text):
        return None
    size_pt = main.size_pt
    if main.text.isupper():
        # Small capitals are set as two sizes, of which the larger is the line's.
        size_pt = max(span.size_pt for span in printed.spans if span.text.strip())
    bold = main.bold or "bold" in main.font.lower()
    is_spaced_out = bool(LETTER_SPACED.search(printed.text))
    height = size_pt / size.height
    return Line(text, page, printed.box, height, main.font, bold, main.italic, is_spaced_out)


def _plain_text(spans: Sequence[Span], main: Span) -> str:
    text = ""
    for span in spans:
        is_note = span.size_pt < 0.85 * main.size_pt and _is_mark(span)
        # Two spaces, since a note's mark often stands in place of the comma between two names.
        text += "  " if is_note and not CHEMICAL_SYMBOL.search(text[-4:]) else span.text
    text = INVISIBLE.sub("", text[:MAX_LINE_CHARACTERS]).translate(LIGATURES)
    text = TEX_COPYRIGHT.sub("©", text)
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
