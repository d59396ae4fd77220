"""A layer's lines as they are printed: upright, in rows, with their raised characters."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise
from statistics import median
from typing import NamedTuple

from engine.geometry import Box
from engine.text.bidi import runs_leftwards
from engine.text.direction import turn_of
from engine.text.layer import Layer, Line, Source, turned
from engine.text.places import placed_words
from engine.text.printed import OCR_FONT, even_boxes, own_boxes

# A raised marker is set in at most this share of its row's size.
RAISED_SIZE = 0.87
SUPERSCRIPT = re.compile("[¹²³⁰⁴-⁹⁽⁾ᵃ-ᵛᶜᶠᶻʰʲʳʷʸˡˢˣⁱⁿ]")
INVISIBLE = "\u200b\u200e\u200f\u2060\ufeff"
BLANK = re.compile(rf"[\s{INVISIBLE}]*")
# No marker is longer, with its brackets.
LONGEST_MARKER = 7
# Rows are looked up by height, in so many bands, and only among the latest of each.
BANDS, ROWS_TRIED = 100, 12
# In letters: a space that parts two notes on one line, and the least that a column holds.
WIDE_SPACE = 2.2
SHORTEST_COLUMN = 12
# In the page's width: what stands further from a line may be in another column.
WIDEST_SPACE = 0.012


@dataclass(frozen=True)
class Piece:
    """A line of the layer, or a part of one."""

    # An index of `Layer.lines`.
    index: int
    line: Line
    start: int
    end: int
    box: Box
    # Where each word starts in the line's text, and its box.
    words: tuple[tuple[int, Box], ...]
    # Of each character of the line. Empty unless it is born-digital type.
    sizes_pt: tuple[float, ...]

    @property
    def text(self) -> str:
        return self.line.text[self.start : self.end]

    def cut_at(self, x: float) -> list["Piece"]:
        """In two, if that passes between its words."""
        sides = [box.x0 + box.x1 > 2 * x for _, box in self.words]
        changes = [place for place, (a, b) in enumerate(pairwise(sides), 1) if a != b]
        if len(changes) != 1:
            return [self]
        halves = self.words[: changes[0]], self.words[changes[0] :]
        edges = pairwise((self.start, halves[1][0][0], self.end))
        cut = (
            replace(self, start=start, end=end, box=Box.around(b for _, b in words), words=words)
            for words, (start, end) in zip(halves, edges, strict=True)
        )
        return [half for half in cut if not BLANK.fullmatch(half.text)]


class Sighting(NamedTuple):
    """A raised marker that a scan shows."""

    # What OCR made of it in its row's text, which may be nothing.
    start: int
    end: int
    marker: str
    likeness: float
    box: Box


class Row:
    """The pieces that stand on one level of a column, as one text."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self.runs_leftwards = runs_leftwards("".join(piece.text for piece in pieces))
        self.pieces = pieces[::-1] if self.runs_leftwards else pieces
        self.box = Box.around(piece.box for piece in pieces)
        self.index = max(pieces, key=lambda piece: len(piece.text)).index
        self.letter_width = sum(one.box.width for one in pieces) / sum(len(p.text) for p in pieces)
        # Of each character: its piece, and its place in that piece's line. None for a gap.
        places: list[tuple[Piece, int] | None] = []
        for before, piece in zip([None, *self.pieces], self.pieces, strict=False):
            if before and _gap(before.box, piece.box) > self.letter_width / 4:
                places.append(None)
            own = range(piece.start, piece.end)
            places += [(piece, at) for at in own if piece.line.text[at] not in INVISIBLE]
        text = "".join([place[0].line.text[place[1]] if place else " " for place in places])
        self.text = text.strip()
        self.places = places[len(text) - len(text.lstrip()) :][: len(self.text)]
        self.sightings: Sequence[Sighting] = ()

    @cached_property
    def size_pt(self) -> float:
        """That of most of it, or 0 if it is not born-digital type."""
        if not any(piece.sizes_pt for piece in self.pieces):
            return 0
        sizes = Counter(
            size for size, one in zip(self._sizes_pt, self.text, strict=True) if not one.isspace()
        )
        # Small capitals can fill most of a row, and a marker can be longer than its word.
        return max(sizes, key=lambda size: (min(sizes[size], sizes.total() / 5), size))

    @cached_property
    def raised(self) -> list[bool]:
        """Of each character. A layer has no baselines, so all small type counts."""
        return [
            bool(SUPERSCRIPT.match(character)) or 0 < size < RAISED_SIZE * self.size_pt
            for character, size in zip(self.text, self._sizes_pt, strict=True)
        ]

    @cached_property
    def plain(self) -> str:
        """The text with its superscripts as ordinary characters."""
        return SUPERSCRIPT.sub(lambda found: unicodedata.normalize("NFKC", found[0]), self.text)

    @cached_property
    def words(self) -> list[tuple[int, Box]]:
        """Where each starts in the text, and its box."""
        boxes = {(one.index, at): box for one in self.pieces for at, box in one.words}
        return [
            (at, box)
            for at, place in enumerate(self.places)
            if place and (box := boxes.get((place[0].index, place[1])))
        ]

    @cached_property
    def after_wide_spaces(self) -> set[int]:
        gaps = [(at, _gap(before, box)) for (_, before), (at, box) in pairwise(self.words)]
        # A justified line may be loose throughout.
        usual = median(gap for _, gap in gaps) if len(gaps) > 3 else 0
        return {at for at, gap in gaps if gap > max(WIDE_SPACE * self.letter_width, 2 * usual)}

    def confidence_at(self, at: int) -> float | None:
        """OCR's, in the word that has this character."""
        if not (place := self.places[at]):
            return None
        words = [word for start, word in placed_words(place[0].line) if start <= place[1]]
        return words[-1].confidence if words else None

    @cached_property
    def _sizes_pt(self) -> list[float]:
        return [at[0].sizes_pt[at[1]] if at and at[0].sizes_pt else 0 for at in self.places]


def upright_turn(layer: Layer) -> int:
    return layer.turn or turn_of(layer) or 0


def pieces_of(layer: Layer, turn: int) -> list[Piece]:
    """With their boxes on the upright page. Lines that have none are set evenly, if all are so."""
    placed = [(index, line) for index, line in enumerate(layer.lines) if line.box]
    boxes = own_boxes([line for _, line in placed], turn) or even_boxes(layer.lines)
    return [
        Piece(index, line, 0, len(line.text), box, tuple(_words(line, turn)), _sizes(line, layer))
        for (index, line), box in zip(placed or enumerate(layer.lines), boxes, strict=True)
        if not BLANK.fullmatch(line.text)
    ]


def _words(line: Line, turn: int) -> Iterator[tuple[int, Box]]:
    return ((at, turned(word.box, turn)) for at, word in placed_words(line) if word.box)


def _sizes(line: Line, layer: Layer) -> tuple[float, ...]:
    if layer.source != Source.PDF or any(OCR_FONT in span.font for span in line.spans):
        return ()
    return tuple(chain.from_iterable([round(one.size_pt, 1)] * len(one.text) for one in line.spans))


def parted_by(box: Box, pieces: Iterable[Piece]) -> tuple[list[Piece], list[Piece]]:
    """Those inside it and those outside. OCR may have read on into the next column."""
    inside: list[Piece] = []
    outside: list[Piece] = []
    for piece in pieces:
        parts = [piece]
        if box.y0 < piece.box.y1 and piece.box.y0 < box.y1:
            for x in (box.x0, box.x1):
                parts = [half for part in parts for half in _cut_at_gutter(part, x)]
        for part in parts:
            (inside if box.holds(part.box) else outside).append(part)
    return inside, outside


def _cut_at_gutter(piece: Piece, x: float) -> list[Piece]:
    halves = piece.cut_at(x) if piece.box.x0 < x < piece.box.x1 else []
    if len(halves) != 2 or min(len(half.text) for half in halves) < SHORTEST_COLUMN:
        return [piece]
    is_gutter = _gap(halves[0].box, halves[1].box) > piece.box.width / len(piece.text)
    return halves if is_gutter else [piece]


def rows_of(pieces: Iterable[Piece], widest_gap: float = 1.0) -> list[Row]:
    """From the top. Pieces that stand further apart than `widest_gap` are in different rows."""
    levels: list[list[Piece]] = []
    bands: dict[int, list[list[Piece]]] = defaultdict(list)
    for piece in sorted(pieces, key=lambda piece: piece.box.x0):
        band = int(BANDS * (piece.box.y0 + piece.box.y1) / 2)
        near = (one for at in (band - 1, band, band + 1) for one in bands[at][-ROWS_TRIED:])
        fits = [(fit, one) for one in near if (fit := _fit(one[-1], piece, widest_gap)) > 0.5]
        if fits:
            _add(max(fits, key=lambda pair: pair[0])[1], piece)
        else:
            levels.append([piece])
            bands[band].append(levels[-1])
    return sorted(map(Row, levels), key=lambda row: row.box.y0 + row.box.y1)


def rows_in_order(pieces: Iterable[Piece]) -> list[Row]:
    """Those of any number of columns, in the layer's order."""
    return sorted(rows_of(pieces, WIDEST_SPACE), key=lambda row: row.index)


def _fit(last: Piece, piece: Piece, widest_gap: float) -> float:
    """How much of their height they share, if the one can follow the other."""
    one, other = last.box, piece.box
    is_short = min(len(last.text.strip()), len(piece.text.strip())) <= LONGEST_MARKER
    # The boxes of a skewed scan's lines overlap, but then from end to end.
    is_stacked = one.x1 - other.x0 > min(one.width, other.width) / 2
    if other.x0 - one.x1 > widest_gap or (is_stacked and not is_short):
        return 0
    shared = min(one.y1, other.y1) - max(one.y0, other.y0)
    return shared / max(min(one.height, other.height), 1e-6)


def _add(level: list[Piece], piece: Piece) -> None:
    """Some programs set a marker by itself, in a space that they left in its line."""
    is_inside = piece.box.x1 < level[-1].box.x1
    halves = level[-1].cut_at(piece.box.x0) if is_inside else level[-1:]
    level[-1:] = sorted([*halves, piece], key=lambda one: one.box.x0)


def _gap(one: Box, other: Box) -> float:
    return max(other.x0 - one.x1, one.x0 - other.x1)
