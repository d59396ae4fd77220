"""Tells cheaply which kinds of region a born-digital page cannot have.

Its type says where it stands and how large it is. All else is taken from the page's picture, so
that it does not matter how a figure was made. Every doubt is left to the detectors.
"""

import re
from collections.abc import Sequence

import cv2
import numpy as np

from engine.pages.findings import Kind
from engine.pages.footnotes.text_layer import SMALLER, SYMBOL, TypeLine, read_line, usual_size
from engine.reading.marks import ranked, row_sums
from engine.reading.paged import Pixels
from engine.text.direction import SHORTEST_LINE
from engine.text.printed import PrintedLine

# The palest tint of a cell or a chart differs from the paper by more.
LEAST_TINT = 8
# Accents and slanted letters reach so far out of their line's box.
OVERHANG_PX = 3
# Rows of pixels. A few rules take fewer, and the smallest figure more.
LEAST_DRAWING_PX = 40
# Shares of the page's height: where banners and logos end, running heads end, and the foot begins.
BANNER, HEAD, FOOT = 0.1, 0.25, 0.7
# Of the page's height: the middles of lines in one row differ by less.
OF_ONE_ROW = 0.005
# A column of prose has so many lines of so many characters, and may pass the middle by this.
COLUMN_LINES, PROSE_CHARACTERS, PAST_MIDDLE = 15, 35, 0.02
# Cells in one line of type are parted by spaces, bars or leaders.
PARTED = re.compile(r"\S(?:\s{3}|\t|[. ]{5}|[…⋯·・]{3})|[|│]")
FEWEST_CELL_ROWS, FEWEST_RULES, FEWEST_NOTE_LETTERS = 2, 3, 4
# LaTeX can draw a figure with type, which then comes as many very short lines.
FEWEST_PIECES, PIECE_CHARACTERS = 6, 2


def possible_kinds(grey: Pixels, lines: Sequence[PrintedLine]) -> set[Kind]:
    """Of an upright page, whose `lines` can be trusted."""
    if any(len(one.text) >= SHORTEST_LINE and one.box.height > one.box.width for one in lines):
        return set(Kind)
    is_drawn = _drawn_rows(grey, lines)
    banner_px = round(BANNER * len(grey))
    body = is_drawn[banner_px : len(grey) - banner_px]
    is_ruled = body.sum() > LEAST_DRAWING_PX or (body[1:] > body[:-1]).sum() >= FEWEST_RULES
    read = list(map(read_line, lines))
    has_caption = any(line.is_caption for line in read)
    has_pieces = sum(len(line.text) <= PIECE_CHARACTERS for line in read) >= FEWEST_PIECES
    # A font may hold pictures for letters.
    has_large_type = max(line.box.height for line in lines) * len(grey) > LEAST_DRAWING_PX
    may_draw_with_type = has_caption or has_pieces or has_large_type
    is_possible = {
        Kind.FOOTNOTE: _may_have_notes(read, is_drawn[round(FOOT * len(grey)) :].sum()),
        Kind.TABLE: has_caption or is_ruled or _count_parted(lines) >= FEWEST_CELL_ROWS,
        Kind.ILLUSTRATION: may_draw_with_type or is_drawn.sum() > LEAST_DRAWING_PX,
    }
    return {kind for kind in Kind if is_possible[kind]}


def _drawn_rows(grey: Pixels, lines: Sequence[PrintedLine]) -> np.ndarray:
    """For each row of pixels, whether it shows anything but paper and these lines."""
    paper = ranked(grey[::32, ::32].ravel())
    is_paper = cv2.inRange(grey, np.array(paper - LEAST_TINT), np.array(paper + LEAST_TINT))
    boxes = np.array([line.box for line in lines]) * (grey.shape[::-1] * 2)
    boxes += np.array([-1, -1, 1, 1]) * OVERHANG_PX
    for x0, y0, x1, y1 in boxes.round().clip(0).astype(int).tolist():
        is_paper[y0:y1, x0:x1] = 255
    return row_sums(is_paper) < 255 * grey.shape[1]


def _count_parted(lines: Sequence[PrintedLine]) -> int:
    """The lines that have a further cell to their right, or within them."""
    # A bullet is often a line of its own.
    lines = [line for line in lines if any(map(str.isalnum, line.text))]
    x0, y0, x1, y1 = np.reshape([line.box for line in lines], (-1, 4)).T
    middles = (y0 + y1) / 2
    is_beside = (middles > y0[:, None]) & (middles < y1[:, None]) & (x0 > (x0 + x1)[:, None] / 2)
    is_prose = np.array([len(line.text) >= PROSE_CHARACTERS for line in lines], bool)
    is_left, is_right = x1 < 0.5 + PAST_MIDDLE, x0 > 0.5 - PAST_MIDDLE
    if min((is_prose & is_left).sum(), (is_prose & is_right).sum()) >= COLUMN_LINES:
        is_beside &= ~np.outer(is_left, is_right)
    is_parted = np.array([bool(PARTED.search(line.text.strip())) for line in lines], bool)
    return int((is_beside.any(axis=1) | is_parted).sum())


def _may_have_notes(lines: Sequence[TypeLine], drawn_at_foot_px: int) -> bool:
    # They may be part of a picture.
    if drawn_at_foot_px > LEAST_DRAWING_PX:
        return True
    markers = {marker for line in lines for marker in line.markers}
    if any(one.opens_raised or one.opening in markers or SYMBOL.match(one.text) for one in lines):
        return True
    # A typist has one size, and sets notes off by a rule.
    if drawn_at_foot_px and any(line.opening and line.middle > FOOT for line in lines):
        return True
    # Long notes may outweigh the text.
    middles = [line.middle for line in lines]
    ends = 1, 0.5, (min(middles) + max(middles)) / 2
    uppers = ([line for line in lines if line.middle <= end] for end in ends)
    small_pt = np.exp(SMALLER) * max(map(usual_size, filter(None, uppers)))
    # A running head is small too. On a short page, notes stand high, but still under its text.
    start = min(HEAD, *(line.middle for line in lines if line.size_pt >= small_pt))
    return any(
        line.size_pt < small_pt
        and line.middle > start + OF_ONE_ROW
        and sum(map(str.isalpha, line.text)) >= FEWEST_NOTE_LETTERS
        for line in lines
    )
