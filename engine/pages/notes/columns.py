"""The columns in which notes are set, and where their paragraphs begin."""

from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate, pairwise
from statistics import median

import regex

from engine.geometry import Box
from engine.pages.notes.rows import SHORTEST_COLUMN, WIDE_SPACE, Piece, Row, rows_of

# As a share of the notes' width. What is narrower is a margin of markers.
NARROWEST_COLUMN = 0.2
SENTENCE_END = regex.compile(r"[.!?。।॥؟۔][\s)\]”’\"'»“」]*$")
# What a number follows.
ABBREVIATION = regex.compile(
    r"(?i)(?<![\p{L}.])(?:pp?|nos?|nr|vols?|ch|chap|cap|lib|art|sec|fig|bd|tom|s|t|v|c|n)\.\s*$"
)
UNFINISHED = regex.compile(r"[-‐\xad¬⸗=,(–]$")


def ends_sentence(text: str) -> bool:
    return bool(SENTENCE_END.search(text[-20:])) and not ABBREVIATION.search(text[-20:])


class Column:
    def __init__(self, rows: Sequence[Row], body: Sequence[Row] = ()) -> None:
        """The `body` above shows how wide it is, which its own rows may not."""
        self.rows = rows
        self.box = Box.around(row.box for row in rows)
        self._letter = max(median(row.letter_width for row in rows), 1e-6)
        self._leftwards = 2 * sum(row.runs_leftwards for row in rows) > len(rows)
        self._far_edge = max(self._edges(row)[1] for row in rows)
        near_edge = min(self._edges(row)[0] for row in rows)
        above = [far for near, far in map(self._edges, body) if abs(near - near_edge) < 0.05]
        if above and len(rows) < 6:
            self._far_edge = max(self._far_edge, median(above))
        self._run_on = [
            number
            for number, (before, row) in enumerate(pairwise(rows), 1)
            if self.is_full(number - 1)
            and (row.text[0].islower() or not ends_sentence(before.text))
        ]

    def is_full(self, number: int) -> bool:
        """Whether a row has no room for the next word."""
        word = self.rows[number + 1].text.split()[0] if number + 1 < len(self.rows) else ""
        room = (self._far_edge - self._edges(self.rows[number])[1]) / self._letter
        return room < min(len(word), 15) + 3

    def opens_paragraph(self, number: int) -> float:
        """Roughly the log odds, from its indent and the way in which the row before it ends."""
        score = 0.0
        if (indent := self._indent(number)) is not None:
            score += 1.5 if abs(indent) > 0.8 else -1.0
        if number == 0:
            return score + 2.2
        before = self.rows[number - 1].text
        if UNFINISHED.search(before) or ABBREVIATION.search(before[-20:]):
            score -= 1.5
        return (
            score
            + (0.7 if ends_sentence(before) else -0.7)
            + (-1.0 if self.is_full(number - 1) else 1.5)
        )

    def is_stray(self, number: int) -> bool:
        """Whether a row is set like a catchword, a signature or a page number."""
        row = self.rows[number]
        near = self._edges(row)[0] - min(self._edges(one)[0] for one in self.rows)
        return near > max(self.box.width / 3, 10 * self._letter) and len(row.text) < 25

    def indent_from(self, number: int, other: int) -> float:
        """In letters."""
        return (self._edges(self.rows[number])[0] - self._edges(self.rows[other])[0]) / self._letter

    def _indent(self, number: int) -> float | None:
        """From the nearest other row that runs on, since a scan may be skewed."""
        at = bisect(self._run_on, number)
        others = [one for one in self._run_on[max(at - 2, 0) : at + 1] if one != number]
        if not others:
            return None
        return self.indent_from(number, min(others, key=lambda one: abs(one - number)))

    def _edges(self, row: Row) -> tuple[float, float]:
        """Where it starts and ends, as if it ran rightwards."""
        return (-row.box.x1, -row.box.x0) if self._leftwards else (row.box.x0, row.box.x1)


def columns_of(pieces: Sequence[Piece]) -> list[list[Row]]:
    """The rows of one box of notes, column by column."""
    rows = rows_of(pieces)
    if (gutter := _gutter(pieces, rows)) is None:
        return [rows] if rows else []
    cut = [half for piece in pieces for half in piece.cut_at(gutter)]
    sides = [[p for p in cut if (p.box.x0 + p.box.x1 > 2 * gutter) == side] for side in (0, 1)]
    if not all(sides):
        return [rows]
    if 2 * sum(row.runs_leftwards for row in rows) > len(rows):
        sides.reverse()
    return [column for side in sides for column in columns_of(side)]


def _gutter(pieces: Sequence[Piece], rows: Sequence[Row]) -> float | None:
    """The middle of the widest strip that no word crosses, with a column on each side."""
    if len(rows) < 2:
        return None
    boxes = sorted(box for one in pieces for box in [b for _, b in one.words] or [one.box])
    whole, letter = Box.around(boxes), median(row.letter_width for row in rows)
    reaches = accumulate((box.x1 for box in boxes), max)
    strips = [
        (box.x0 - reach, (box.x0 + reach) / 2)
        for reach, box in zip(reaches, boxes[1:], strict=False)
        if box.x0 - reach > letter
        and min(box.x0 - whole.x0, whole.x1 - reach)
        > max(NARROWEST_COLUMN * whole.width, SHORTEST_COLUMN * letter)
    ]
    for width, x in sorted(strips, reverse=True):
        across = sum(row.box.x0 < x < row.box.x1 for row in rows)
        # OCR may read across a gutter, but the spaces of a few lines also meet by chance.
        if not any(one.box.x0 < x < one.box.x1 for one in pieces):
            return x
        if across > 3 or (across > 1 and width > WIDE_SPACE * letter):
            return x
    return None
