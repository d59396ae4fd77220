"""A layer's words as a table's reader needs them: placed, upright, level and without leaders."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

import numpy as np

from engine.geometry import Box
from engine.text.bidi import runs_leftwards
from engine.text.layer import Layer, Line, Source, turned
from engine.text.places import share_of
from engine.text.spacing import join_words

# Leaders, and what OCR or a typewriter makes of rules.
FILLER = re.compile(r"(?:[.·…‥․]{3,}+|…++)(?![)\]”»,])|_{2,}|-{4,}|={3,}|[|¦\u2500-\u257f]+")
BULLET = re.compile(r"[•◦▪▫■□●○‣⁃∙►▶➢✓\ue000-\uf8ff]")
DOT = re.compile(r"[.·…‥․]{1,2}")
DASH = re.compile(r"[-–—]")
# What OCR makes of the dots of an open leader, and of dirt.
SPECK = re.compile(r"[-.·:;,'‘’`_~°]+")
BRACE = re.compile(r"[{}⎧-⎭]")
FIGURE = re.compile(
    r"[^\w]{0,4}\d[\d\W]*[^\W\d]?\W{0,3}|[-–—−†‡*#.]+|\(?[nN]\.?/?[aA]\.?\)?|\(\w\)"
)
# Between cells, in a line that has no boxes for its words.
STRETCH = re.compile(r"[^\s|]+(?: [^\s|]+)*")
SLOPES = np.tan(np.radians(sorted(np.linspace(-3, 3, 61), key=abs)))
USUAL_ASPECT = 0.75
# In half ems: a longer word is longer than it is tall.
SHORTEST_DIRECTED = 3


class Word(NamedTuple):
    text: str
    x0: float
    y0: float
    x1: float
    y1: float
    # Its line in the layer, and its place in that line's text.
    line: int
    start: int
    # The degrees by which to turn it clockwise, for it to stand upright. None if it is too short
    # to tell.
    turn: int | None = 0
    is_bold: bool = False
    # Whether a leader stands between it and the next word.
    leads: bool = False
    # Whether its place is reckoned from its line's, by counting characters.
    is_guessed: bool = False

    @property
    def x(self) -> float:
        return (self.x0 + self.x1) / 2

    @property
    def y(self) -> float:
        return (self.y0 + self.y1) / 2

    @property
    def is_sideways(self) -> bool:
        return self.turn in (90, 270)

    @property
    def box(self) -> Box:
        return Box(self.x0, self.y0, self.x1, self.y1)


@dataclass(frozen=True)
class Frame:
    """The page turned and levelled for one table, and measured in its own heights."""

    turn: int
    # The turned page's width over its height.
    aspect: float
    # How far lines fall to the right, about the table's middle.
    slope: float = 0.0
    middle: tuple[float, float] = (0.0, 0.0)

    def scaled(self, box: Box) -> Box:
        x0, y0, x1, y1 = turned(box, self.turn)
        return Box(x0 * self.aspect, y0, x1 * self.aspect, y1)

    def on_page(self, box: Box) -> Box:
        edges = (box.x0 / self.aspect, box.y0, box.x1 / self.aspect, box.y1)
        return turned(Box(*(min(max(edge, 0.0), 1.0) for edge in edges)), -self.turn)

    def place(self, word: Word) -> Word:
        # Written out, since it is done for every word of the page.
        x0, y0, x1, y1 = turned(word.box, self.turn) if self.turn else word[1:5]
        x0, x1 = x0 * self.aspect, x1 * self.aspect
        dx = ((y0 + y1) / 2 - self.middle[1]) * self.slope
        dy = (self.middle[0] - (x0 + x1) / 2) * self.slope
        turn = 0 if word.turn is None else (word.turn - self.turn) % 360
        edges = x0 + dx, y0 + dy, x1 + dx, y1 + dy
        return Word(word.text, *edges, word.line, word.start, turn, *word[8:])


def is_figure(text: str) -> bool:
    """A number, or a sign that stands for a missing one."""
    return bool(FIGURE.fullmatch(text))


def length_of(text: str) -> int:
    """In half ems."""
    if text.isascii():
        return len(text)
    spacing = (one for one in text if unicodedata.category(one) not in ("Mn", "Cf"))
    return sum(1 + (unicodedata.east_asian_width(one) in "WF") for one in spacing) or 1


def aspect_of(layer: Layer) -> float:
    """The page's width over its height, as far as its text shows."""
    if layer.size and min(layer.size) > 0:
        width, height = layer.size[::-1] if layer.turn % 180 else layer.size
        return width / height
    # A letter is about 0.4 times as wide as its line is tall.
    guesses = [
        0.4 * line.box.height * length_of(line.text) / line.box.width
        for line in layer.lines
        if line.box and line.box.width > 2 * line.box.height and len(line.text) > 5
    ]
    return min(max(median(guesses), 0.5), 2.0) if guesses else USUAL_ASPECT


def words_of(layer: Layer, aspect: float) -> list[Word]:
    """All that have a place, in fractions of the page as it is shown."""
    words: list[Word] = []
    lines = _with_level_bullets(_with_own_boxes(layer))
    turns = [_turn_of(line, aspect) for line in lines]
    seen = Counter(turns)
    # A lone word follows the others. Print on its side is mostly read from the foot of the page.
    level = max((0, 180), key=lambda turn: (seen[turn], turn == layer.turn))
    sideways = max((90, 270), key=lambda turn: (seen[turn], turn == layer.turn))
    for index, (line, turn) in enumerate(zip(lines, turns, strict=True)):
        if turn is None and line.box and length_of(line.text.strip()) > SHORTEST_DIRECTED:
            turn = sideways if line.box.height > 1.15 * line.box.width * aspect else level
        words += _without_leaders(list(_pieces(line, index, turn)), layer.source == Source.PDF)
    return words


def within(words: Iterable[Word], box: Box) -> list[Word]:
    x0, y0, x1, y1 = box
    # Written out, since it is done for every word of the page.
    return [
        word
        for word in words
        if y0 <= (word.y0 + word.y1) / 2 <= y1 and x0 <= (word.x0 + word.x1) / 2 <= x1
    ]


def turn_of(words: Sequence[Word], usual: int) -> int:
    """That of most of a table's lines, or the page's `usual` one if none shows a direction."""
    lines = Counter({word.line: word.turn for word in words}.values())
    undirected = lines.pop(None, 0)
    turn = max(lines, key=lambda turn: (lines[turn], turn == usual), default=None)
    # Turned headings may outnumber the names beside a body of short figures.
    is_heading = lines[usual] > lines[turn] / 3 and undirected > lines[turn]
    return usual if turn is None or is_heading else turn


def laid_out(
    layer: Layer, words: Sequence[Word], box: Box, turn: int, aspect: float
) -> tuple[Frame, list[Word]]:
    """A table's frame, and its words as they stand in that."""
    frame = _frame_of(layer, words, box, turn, aspect)
    placed = [frame.place(word) for word in words]
    if all(word.is_guessed for word in words):
        placed = _in_slots(placed, frame.scaled(box))
    return frame, placed


def _in_slots(words: list[Word], box: Box) -> list[Word]:
    """Where a layer places only whole rows, their cells are counted off into even columns.

    Nothing shows which cells a shorter row lacks, so its values stay together.
    """
    lines = lines_of(words)
    if 2 * sum(line[0].line != line[-1].line for line in lines) > len(lines):
        return words
    # Runs of spaces keep a typed table's columns in their places.
    spaced = (
        b.start - a.start - len(a.text) > 1 and not a.leads
        for one in lines
        for a, b in pairwise(one)
    )
    if sum(spaced) > len(lines) / 2:
        return words
    rows = [[part for word in sorted(one, key=_order) for part in _values(word)] for one in lines]
    count = Counter(len(row) for row in rows if len(row) > 1).most_common(1)
    if not count:
        return words
    slots, placed = count[0][0], list[Word]()
    width = box.width / slots
    is_leftward = runs_leftwards("".join(word.text for word in words))
    for row in rows:
        cells = [[word] for word in row[: slots if len(row) == slots else 1]]
        cells += [row[len(cells) :]]
        for slot, cell in enumerate(cells):
            x0 = box.x1 - (slot + 1) * width if is_leftward else box.x0 + slot * width
            placed += (one._replace(x0=x0 + 0.2 * width, x1=x0 + 0.8 * width) for one in cell)
    return placed


def _values(stretch: Word) -> Iterator[Word]:
    """Its opening text, and each of the figures that end it."""
    parts = stretch.text.split(" ")
    end = len(parts)
    while end and is_figure(parts[end - 1]):
        end -= 1
    start = stretch.start
    for text in filter(None, [" ".join(parts[:end]), *parts[end:]]):
        yield stretch._replace(text=text, start=start)
        start += len(text) + 1


def _order(word: Word) -> tuple[int, int]:
    return word.line, word.start


def _frame_of(layer: Layer, words: Sequence[Word], box: Box, turn: int, aspect: float) -> Frame:
    frame = Frame(turn, 1 / aspect if turn % 180 else aspect)
    if layer.source == Source.PDF or sum(not word.is_guessed for word in words) < 4:
        return frame
    x0, y0, x1, y1 = frame.scaled(box)
    middle = ((x0 + x1) / 2, (y0 + y1) / 2)
    return replace(frame, slope=_slope([frame.place(word) for word in words]), middle=middle)


def box_around(words: Sequence[Word]) -> Box:
    _, x0, y0, x1, y1, *_ = zip(*words, strict=True)
    return Box(min(x0), min(y0), max(x1), max(y1))


def lines_of(words: Iterable[Word]) -> list[list[Word]]:
    """Words that stand level, from the top down and from the left."""
    lines: list[list[Word]] = []
    level = height = 0.0
    for word in sorted(words, key=lambda word: word.y):
        own = min(word.y1 - word.y0, word.x1 - word.x0) if word.is_sideways else word.y1 - word.y0
        if lines and word.y - level < 0.42 * max(height, own):
            lines[-1].append(word)
            level += (word.y - level) / len(lines[-1])
            height += (own - height) / len(lines[-1])
        else:
            lines.append([word])
            level, height = word.y, own
    return [sorted(line, key=lambda word: word.x) for line in lines]


def text_of(words: Sequence[Word]) -> str:
    """What a cell says. Within each of the layer's lines, the layer's order is the true one."""
    if len(words) == 1:
        return words[0].text
    runs = [list(run) for _, run in groupby(sorted(words, key=_order), lambda w: w.line)]
    if len(runs) > 1 and not any(word.is_sideways for word in words):
        order = -1 if runs_leftwards("".join(word.text for word in words)) else 1
        by_line = {run[0].line: run for run in runs}
        heads = lines_of(max(run, key=lambda word: len(word.text)) for run in runs)
        runs = [by_line[head.line] for line in heads for head in line[::order]]
    texts: list[str] = []
    for run in runs:
        text = run[0].text
        for before, word in pairwise(run):
            text += word.text if before.start + len(before.text) == word.start else f" {word.text}"
        if texts and re.search(r"\w[-\u2010\u00ad]$", texts[-1]):
            texts[-1] = texts[-1].removesuffix("\u00ad") + text
        else:
            texts.append(text)
    return join_words(texts)


def _with_own_boxes(layer: Layer) -> list[Line]:
    """Lines that have only their region's box share it out."""
    lines: list[Line] = []
    for box, group in groupby(layer.lines, lambda line: line.box):
        run = list(group)
        if box is None or len(run) == 1:
            lines += run
            continue
        x0, y0, x1, y1 = turned(box, layer.turn)
        tops = np.linspace(y0, y1, len(run) + 1).tolist()
        lines += (
            line._replace(box=turned(Box(x0, top, x1, bottom), -layer.turn))
            for line, top, bottom in zip(run, tops, tops[1:], strict=False)
        )
    return lines


def _with_level_bullets(lines: list[Line]) -> list[Line]:
    """Fonts of symbols claim any height, so a bullet takes that of the line which it opens."""
    for at, (bullet, item) in enumerate(pairwise(lines)):
        own, box = bullet.box, item.box
        is_beside = own and box and own.x0 < box.x0 and own.y0 < box.y1 and box.y0 < own.y1
        if own and box and is_beside and BULLET.fullmatch(bullet.text.strip()):
            level = Box(own.x0, box.y0, own.x1, box.y1)
            words = tuple(word._replace(box=level) for word in bullet.words)
            lines[at] = Line(bullet.text, level, words)
    return lines


def _turn_of(line: Line, aspect: float) -> int | None:
    """Which way its words follow one another, if it has several."""
    boxes = [word.box for word in line.words if word.box]
    if len(boxes) < 2 or boxes[0].holds(boxes[-1]):
        return None
    first, last = boxes[0], boxes[-1]
    dx = (last.x0 + last.x1 - first.x0 - first.x1) * aspect
    dy = last.y0 + last.y1 - first.y0 - first.y1
    if runs_leftwards(line.text):
        # Numbers and Latin words inside it run the other way, so only the axis is sure.
        return None if abs(dx) > abs(dy) else 90 if dy > 0 else 270
    return round(math.degrees(math.atan2(-dy, dx)) / 90) % 4 * 90


def _pieces(line: Line, index: int, turn: int | None) -> Iterator[Word]:
    """Its words, cut where a leader or a rule was read as a part of one."""
    bold: list[bool] = []
    for span in line.spans:
        bold += [span.bold] * len(span.text)
    is_guessed = not any(word.box for word in line.words)
    for start, text, box in _placed(line, turn or 0):
        cuts = () if text.isalnum() else [at for one in FILLER.finditer(text) for at in one.span()]
        for a, b in pairwise([0, *cuts, len(text)]) if cuts else [(0, len(text))]:
            if piece := text[a:b].strip():
                at = start + text.index(piece, a)
                part = box if piece == text else _part(box, text, a, b, turn or 0)
                is_bold = at < len(bold) and bold[at]
                yield Word(piece, *part, index, at, turn, is_bold, False, is_guessed)


def _placed(line: Line, turn: int) -> Iterator[tuple[int, str, Box]]:
    placed = [word for word in line.words if word.text.strip()]
    if placed and all(word.box for word in placed):
        end = 0
        for text, box, _ in placed:
            start = max(line.text.find(text, end), end)
            end = start + len(text)
            assert box
            yield start, text, box
    elif line.box:
        for found in STRETCH.finditer(line.text):
            yield found.start(), found[0], _part(line.box, line.text, *found.span(), turn)


def _part(box: Box, text: str, start: int, end: int, turn: int) -> Box:
    # A dot is half as wide as a letter.
    a, b, whole = (at - text.count(".", 0, at) / 2 for at in (start, end, len(text)))
    return turned(share_of(turned(box, turn), text, a / whole, b / whole), -turn)


def _without_leaders(words: list[Word], is_typeset: bool) -> list[Word]:
    """A lone dash or pair of dots stands for a missing value, and stays."""
    kinds = "".join([_kind(word, is_typeset) for word in words])
    if not kinds.strip("w"):
        return words
    dropped = {
        at
        for run in re.finditer(r"[.f]*f[.f]*|\.{2,}|(?<=w)\.|(?<=w)-{3,}(?!$)|b", kinds)
        for at in range(*run.span())
    }
    return [
        word._replace(leads=True) if at + 1 in dropped else word
        for at, word in enumerate(words)
        if at not in dropped
    ]


def _kind(word: Word, is_typeset: bool) -> str:
    if word.text[0].isalnum():
        return "w"
    if not is_typeset and SPECK.fullmatch(word.text):
        return "f"
    if word.text == "..":
        return "m"
    patterns = {"f": FILLER, ".": DOT, "-": DASH, "b": BRACE}
    return next((kind for kind, one in patterns.items() if one.fullmatch(word.text)), "w")


def _slope(words: Sequence[Word]) -> float:
    """The one at which the words' feet fall into the fewest lines."""
    x, feet, heights = np.array([(word.x, word.y1, word.y1 - word.y0) for word in words]).T
    step = max(float(np.median(heights)) / 8, 1e-4)
    kernel = np.bartlett(7)

    def sharpness(slope: float) -> float:
        levels = (feet - slope * x) / step
        counts = np.bincount(np.rint(levels - levels.min()).astype(int))
        # A steep slope could as well lead from one row into the next.
        return float(np.square(np.convolve(counts, kernel)).sum()) * (1 - 3 * abs(slope))

    return float(max(SLOPES, key=sharpness))
