"""Tells cheaply which kinds of region a born-digital page cannot have.

Its type says where it stands and how large it is. All else is taken from the page's picture, so
that it does not matter how a figure was made. Every doubt is left to the detectors.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from engine.geometry import Box
from engine.pages.captions import Subject, label_of
from engine.pages.findings import Kind
from engine.pages.footnotes.text_layer import SMALLER, SYMBOL, TypeLine, read_line, usual_size
from engine.pages.grids.words import BULLET
from engine.reading.marks import row_sums
from engine.reading.paged import Pixels
from engine.text.direction import SHORTEST_LINE
from engine.text.printed import PrintedLine

# Each line is compared with every other. A page with more is a map or a directory.
MOST_LINES = 2000
# Steps in tone: to the palest tint of a cell or a chart, and to the ink of a letter.
LEAST_TINT, LEAST_INK = 8, 64
# Accents and slanted letters reach so far out of their line's box.
OVERHANG_PX = 3
SHORTEST_RULE_PX = 50
# A frame or a few rules have corners in fewer rows of pixels, and the smallest figure in more.
FIGURE_ROWS = 10
# A blurred picture has no corners, but changes its tone in more rows than rules take.
BLURRED_ROWS = 80
# What is written in a picture has more: a table's corners in all, and a note's rows with so many.
TABLE_CORNERS, NOTE_ROWS, CORNERS_A_ROW = 1000, 20, 8
# Shares of the page's height: where banners and logos end, running heads end, and the foot begins.
BANNER, HEAD, FOOT = 0.1, 0.25, 0.7
# Of the page's height: the middles of lines in one row differ by less.
OF_ONE_ROW = 0.005
# Of the page's width: a note starts nearer than this to its marker.
AFTER_MARKER = 0.08
# A column of prose has so many lines of so many characters, and may pass the middle by this.
COLUMN_LINES, PROSE_CHARACTERS, PAST_MIDDLE = 15, 35, 0.02
# Cells in one line of type are parted by spaces, bars or leaders.
PARTED = re.compile(r"\S(?:\s{3}|\t|[. ]{5}|[…⋯·・]{3})|[|│]")
# A running head and a foot make two parted lines, so it takes more unless there are rules.
FEWEST_CELLS, FEWEST_RULED_CELLS, FEWEST_RULES = 4, 2, 3
FEWEST_NOTE_LETTERS = 4
# LaTeX can draw a figure with type, which then comes as many very short lines.
FEWEST_PIECES, PIECE_CHARACTERS = 6, 2
# A font may hold pictures for letters. They are taller than this, or with spaces than a title.
LEAST_PICTURE_PX, TITLE_PX = 40, 100


class Drawing(NamedTuple):
    """What each row of pixels shows beside the type. Borders and bands have next to no corners."""

    steps: np.ndarray
    opens_rule: np.ndarray
    corners: np.ndarray
    inked_corners: np.ndarray

    def between(self, top: float, bottom: float) -> "Drawing":
        rows = slice(*(round(share * len(self.corners)) for share in (top, bottom)))
        return Drawing(*(one[rows] for one in self))


def possible_kinds(grey: Pixels, lines: Sequence[PrintedLine]) -> set[Kind]:
    """Of an upright page, whose `lines` can be trusted."""
    is_any_sideways = any(
        len(one.text) >= SHORTEST_LINE and one.box.height > one.box.width for one in lines
    )
    if is_any_sideways or len(lines) > MOST_LINES:
        return set(Kind)
    drawing, read = _drawing_beside(grey, lines), list(map(read_line, lines))
    body = drawing.between(BANNER, 1 - BANNER)
    is_possible = {
        Kind.FOOTNOTE: _may_have_notes(read, drawing),
        Kind.TABLE: _may_have_table(read, body),
        Kind.ILLUSTRATION: _may_have_illustration(read, body, len(grey)),
    }
    return {kind for kind in Kind if is_possible[kind]}


def _drawing_beside(grey: Pixels, lines: Sequence[PrintedLine]) -> Drawing:
    steps = np.zeros_like(grey)
    cv2.absdiff(grey[1:], grey[:-1], steps[1:])
    boxes = np.array([line.box for line in lines]) * (grey.shape[::-1] * 2)
    boxes += np.array([-1, -1, 1, 1]) * OVERHANG_PX
    for x0, y0, x1, y1 in boxes.round().clip(0).astype(int).tolist():
        steps[y0:y1, x0:x1] = 0
    lengths = _count_above(steps, LEAST_TINT)
    corners = np.zeros((2, len(grey)), int)
    if len(rows := np.flatnonzero(lengths)) and grey.shape[1] > 1:
        drawn = steps[rows]
        bends = cv2.absdiff(drawn[:, 1:], drawn[:, :-1])
        corners[:, rows] = _count_above(bends, LEAST_TINT), _count_above(bends, LEAST_INK)
    return Drawing(lengths, np.diff(lengths >= SHORTEST_RULE_PX, prepend=0) > 0, *corners)


def _count_above(image: np.ndarray, level: int) -> np.ndarray:
    return row_sums(cv2.threshold(image, level, 1, cv2.THRESH_BINARY)[1])


def _has_caption(lines: Sequence[TypeLine], subject: Subject) -> bool:
    return any(line.is_caption and label_of(line.text, subject) for line in lines)


def _may_have_illustration(lines: Sequence[TypeLine], body: Drawing, height_px: int) -> bool:
    if np.count_nonzero(body.corners) > FIGURE_ROWS or np.count_nonzero(body.steps) > BLURRED_ROWS:
        return True
    pieces = [line.text for line in lines if len(line.text) <= PIECE_CHARACTERS]
    return (
        _has_caption(lines, Subject.ILLUSTRATION)
        or sum(not (one.isalnum() or BULLET.match(one)) for one in pieces) >= FEWEST_PIECES
        or any(
            line.box.height * height_px > (TITLE_PX if " " in line.text else LEAST_PICTURE_PX)
            for line in lines
        )
    )


def _may_have_table(lines: Sequence[TypeLine], body: Drawing) -> bool:
    if body.corners.sum() > TABLE_CORNERS or _has_caption(lines, Subject.TABLE):
        return True
    if body.opens_rule.sum() >= FEWEST_RULES:
        return _count_parted(lines) >= FEWEST_RULED_CELLS
    # A bullet is often a line of its own.
    return _count_parted([one for one in lines if any(map(str.isalnum, one.text))]) >= FEWEST_CELLS


def _count_parted(lines: Sequence[TypeLine]) -> int:
    """The lines that have a further cell to their right, or within them."""
    x0, y0, x1, y1 = np.reshape([line.box for line in lines], (-1, 4)).T
    middles = (y0 + y1) / 2
    is_beside = (middles > y0[:, None]) & (middles < y1[:, None]) & (x0 > (x0 + x1)[:, None] / 2)
    is_prose = np.array([len(line.text) >= PROSE_CHARACTERS for line in lines], bool)
    is_left, is_right = x1 < 0.5 + PAST_MIDDLE, x0 > 0.5 - PAST_MIDDLE
    if min((is_prose & is_left).sum(), (is_prose & is_right).sum()) >= COLUMN_LINES:
        is_beside &= ~np.outer(is_left, is_right)
    is_parted = np.array([bool(PARTED.search(line.text)) for line in lines], bool)
    return int((is_beside.any(axis=1) | is_parted).sum())


def _may_have_notes(lines: Sequence[TypeLine], drawing: Drawing) -> bool:
    # They may be part of a picture.
    if (drawing.between(FOOT, 1).inked_corners >= CORNERS_A_ROW).sum() > NOTE_ROWS:
        return True
    markers = {marker for line in lines for marker in line.markers}
    if any(one.opens_raised or one.opening in markers or SYMBOL.match(one.text) for one in lines):
        return True
    numbers = [line.box for line in lines if line.opening == line.text.strip("().")]
    # A typist has one size, and sets notes off by a rule.
    if len(rules := np.flatnonzero(drawing.between(FOOT, 1).opens_rule)):
        top = FOOT + rules[0] / len(drawing.corners)
        if any(
            one.middle > top and _is_numbered(one, numbers) and _is_worded(one) for one in lines
        ):
            return True
    # A running foot is small too, but is one line and neither numbered nor the rest of a sentence.
    small = _small_under_the_text(lines)
    return any(
        line.text[0].islower() or _is_numbered(line, numbers) or _runs_on(line, small)
        for line in small
    )


def _is_worded(line: TypeLine) -> bool:
    return sum(map(str.isalpha, line.text)) >= FEWEST_NOTE_LETTERS


def _is_numbered(line: TypeLine, numbers: Sequence[Box]) -> bool:
    """Or follows one of these, which are lines of their own."""
    x0, y0, _, y1 = line.box
    before = Box(x0 - AFTER_MARKER, y0, x0, y1)
    return bool(line.opening) or line.text[0].isdigit() or any(map(before.overlaps, numbers))


def _runs_on(line: TypeLine, lines: Sequence[TypeLine]) -> bool:
    return len(line.text) >= PROSE_CHARACTERS and any(
        OF_ONE_ROW < one.middle - line.middle < 2 * line.box.height for one in lines
    )


def _small_under_the_text(lines: Sequence[TypeLine]) -> list[TypeLine]:
    # Long notes may outweigh the text.
    middles = [line.middle for line in lines]
    ends = 1, 0.5, (min(middles) + max(middles)) / 2
    uppers = ([line for line in lines if line.middle <= end] for end in ends)
    small_pt = np.exp(SMALLER) * max(map(usual_size, filter(None, uppers)))
    large = [line for line in lines if line.size_pt >= small_pt]
    # A running head is small too. On a short page, notes stand high, but still under its text.
    start = min(HEAD, *(line.middle for line in large)) + OF_ONE_ROW
    prose = [o.box for o in large if len(o.text) >= PROSE_CHARACTERS and o.middle < 1 - BANNER]
    return [
        line
        for line in lines
        if line.size_pt < small_pt
        and line.middle > start
        and not any(map(line.box._replace(y0=line.box.y1, y1=1).overlaps, reversed(prose)))
        and _is_worded(line)
    ]
