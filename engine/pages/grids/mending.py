"""Mends a detector's boxes: they may cut a table, or take in its caption, its notes or prose."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from engine.geometry import Box
from engine.pages.captions import NOTE, is_labelled
from engine.pages.grids.columns import Columns
from engine.pages.grids.phrases import Line, Sheet, em_of, level_of, sheet_of
from engine.pages.grids.rules import Rules
from engine.pages.grids.words import Word, box_around, length_of, within

# In ems: how far off a table's further lines are sought, and the widest step from one to the next.
REACH, WIDEST_STEP = 14.0, 2.6
# In half ems: a phrase this long across a table's columns is a sentence.
SENTENCE = 40
# In heights of the page.
HEAD_MARGIN = 0.15
PAGE_NUMBER = re.compile(r"\W?\d{1,3}\W?")
# The printer's mark of a gathering.
SIGNATURE = re.compile(r"[A-Z][a-z]? ?\d?")

Study = Callable[[tuple[Word, ...], Rules], tuple[Sheet, Columns]]


def is_one_table(one: Box, other: Box, rules: Rules) -> bool:
    """Two boxes side by side, with the same rules running through both."""
    left, right = sorted((one, other))
    top, foot = max(one.y0, other.y0), min(one.y1, other.y1)
    if foot - top < 0.7 * max(one.height, other.height):
        return False
    y, start, end = rules.level.T
    is_near = (top - 0.03 < y) & (y < foot + 0.03)
    runs_through = (start < left.x0 + left.width / 2) & (right.x1 - right.width / 2 < end)
    return int((is_near & runs_through).sum()) >= 2


def mended(box: Box, words: Sequence[Word], rules: Rules, study: Study) -> list[Box]:
    """The tables in and about this box, all in the units of one frame. `words` are the page's."""
    inside = within(words, box)
    if not inside:
        return [box]
    em = em_of(inside)
    box = _widened(box, inside, rules, em)
    sheet, columns = study(tuple(within(words, box)), rules)
    if (x0 := _start_of_names(box, words, sheet)) < box.x0:
        box = box._replace(x0=x0)
        sheet, columns = study(tuple(within(words, box)), rules)
    if len(columns) < 2:
        return [box]
    end = len(sheet.lines) - _has_catchword(sheet, words)
    lines = sheet.lines[_has_running_head(sheet, words) : end]
    parts = [_trimmed(part, sheet, columns) for part in _parted(lines)]
    parts = [part for part in parts if sum(len(line) > 1 for line in part) > 1]
    if not parts:
        return [box]
    boxes = [_around(part, box, em) for part in parts]
    if parts[0][0] is sheet.lines[0]:
        top = _further(box, words, sheet, columns, -1)
        boxes[0] = boxes[0]._replace(y0=min(top, box.y0))
    if parts[-1][-1] is sheet.lines[-1]:
        foot = _further(box, words, sheet, columns, 1)
        boxes[-1] = boxes[-1]._replace(y1=max(foot, box.y1))
    return boxes


def _around(lines: list[Line], box: Box, em: float) -> Box:
    return Box(box.x0, level_of(lines[0]) - 0.55 * em, box.x1, level_of(lines[-1]) + 0.55 * em)


def _widened(box: Box, inside: Sequence[Word], rules: Rules, em: float) -> Box:
    """To the ends of its words, and to those that two of its long rules agree on."""
    x0, _, x1, _ = Box.around([box, box_around(inside)])
    y, start, end = rules.level.T
    is_long = (np.minimum(end, x1) - np.maximum(start, x0) > 0.8 * box.width) & (
        end - start < 2.5 * box.width
    )
    off = np.maximum(box.y0 - y, y - box.y1)
    near = rules.level[is_long & (off < REACH * em), 1:]
    for ends in rules.level[is_long & (off < em), 1:]:
        if (abs(near - ends) < em / 2).all(axis=1).sum() > 1:
            return Box(min(x0, float(ends[0])), box.y0, max(x1, float(ends[1])), box.y1)
    return Box(x0, box.y0, x1, box.y1)


def _start_of_names(box: Box, words: Sequence[Word], sheet: Sheet) -> float:
    """A box may hold only the ruled figures, and not the names that stand level with their rows."""
    levels = np.array([level_of(line) for line in sheet.lines if line[0].is_figure])
    if len(levels) < max(3, 0.6 * len(sheet.lines)):
        return box.x0
    beside = within(words, Box(0, levels[0] - sheet.em / 2, box.x0, levels[-1] + sheet.em / 2))
    names = [line[-1] for line in sheet_of(beside, sheet.rules).lines] if beside else []
    level = [
        one for one in names if abs(levels - one.y).min() < 0.25 * sheet.em and not one.is_figure
    ]
    # The page's other column may keep the same lines, but fills them.
    if len(level) < 0.8 * max(len(names), len(levels)) or (
        np.median([length_of(one.text) for one in level]) > 0.7 * SENTENCE
    ):
        return box.x0
    return min(box.x0, *(one.x0 - 0.1 * sheet.em for one in names))


def _text(line: Line) -> str:
    return " ".join(phrase.text for phrase in line)


def _is_caption(line: Line) -> bool:
    return len(line) < 3 and is_labelled(_text(line))


def _has_running_head(sheet: Sheet, words: Sequence[Word]) -> bool:
    """The page's first line, set apart, with a title and a page number."""
    head, steps = sheet.lines[0], np.diff([level_of(line) for line in sheet.lines])
    if len(head) != 2 or len(steps) < 2 or head[0].y > HEAD_MARGIN:
        return False
    is_numbered = sum(bool(PAGE_NUMBER.fullmatch(one.text)) for one in head) == 1
    is_first = not any(word.y1 < head[0].y0 and len(word.text) > 3 for word in words)
    return is_numbered and is_first and bool(steps[0] > 1.4 * np.median(steps[1:]))


def _has_catchword(sheet: Sheet, words: Sequence[Word]) -> bool:
    """An old page ends in the next one's first word, at the right, perhaps after a signature."""
    *others, last = foot = sheet.lines[-1]
    if len(sheet.lines) < 4 or last.y < 1 - HEAD_MARGIN or last.is_figure or len(last.words) > 2:
        return False
    is_signed = not others or bool(SIGNATURE.fullmatch(_text(others)))
    is_at_right = last.x1 > max(one.x1 for line in sheet.lines[:-1] for one in line) - sheet.em
    is_last = not any(word.y0 > last.y1 and len(word.text) > 3 for word in words)
    is_inset = foot[0].x0 > sheet.box.x0 + 2 * sheet.em
    # The last line of a wrapped cell starts under the one before.
    is_wrapped = any(abs(one.x0 - last.x0) < sheet.em / 3 for one in sheet.lines[-2])
    return is_signed and is_at_right and is_last and is_inset and not is_wrapped


def _parted(lines: list[Line]) -> list[list[Line]]:
    """A caption opens another table, unless many do, as in a list of tables."""
    starts = [at for at, line in enumerate(lines) if at and _is_caption(line)]
    if len(starts) > len(lines) / 5:
        return [lines]
    return [lines[a:b] for a, b in pairwise([0, *starts, len(lines)])]


def _is_prose(line: Line, columns: Columns) -> bool:
    """It starts in the first column and runs on over the next."""
    first = line[0]
    is_long = length_of(first.text) >= SENTENCE or first.x1 > np.mean(columns.extents[-1])
    runs_over = first.x0 < columns.extents[0][1] and first.x1 > np.mean(columns.extents[1])
    # Justified type may have spaces as wide as a narrow gutter.
    is_spaced_out = all(
        b.x0 - a.x1 < 2 * (a.y1 - a.y0) and not b.is_figure for a, b in pairwise(line)
    )
    return bool(is_long and runs_over and (len(line) < 3 or is_spaced_out))


def _trimmed(lines: list[Line], sheet: Sheet, columns: Columns) -> list[Line]:
    full = [at for at, line in enumerate(lines) if len(line) > 1 and not _is_aside(line, columns)]
    if not full:
        return []
    extent = columns.extent(0, len(columns) - 1)

    def is_ruled(at: int) -> bool:
        levels = level_of(lines[at - 1]), level_of(lines[at])
        return sheet.rules.level_between(*levels, *extent) is not None

    def is_walled(line: Line) -> bool:
        return sheet.rules.upright_between(extent[0] - 3 * sheet.em, line[0].x0, line[0].y)

    start, end = 0, len(lines)
    asides = [
        at
        for at, line in enumerate(lines[: full[0]])
        if _is_caption(line) or (_is_prose(line, columns) and not is_walled(line))
    ]
    if asides:
        start = asides[-1] + 1
        # The last line of a caption or a paragraph may be short.
        if ruled := [at for at in range(start, full[0] + 1) if is_ruled(at)]:
            start = ruled[0]
        elif start < full[0] and lines[start][0].first == 0 and lines[start][0].text[-1] in ".:—":
            start += 1
    for at in range(full[-1] + 1, len(lines)):
        line = lines[at]
        is_last_rule = is_ruled(at) and not line[0].is_figure and not is_walled(line)
        if (
            NOTE.match(_text(line))
            or is_last_rule
            or (_is_prose(line, columns) and not is_walled(line))
        ):
            end = at
            break
    return lines[start:end]


def _is_aside(line: Line, columns: Columns) -> bool:
    return bool(_is_caption(line) or NOTE.match(_text(line)) or _is_prose(line, columns))


def _further(box: Box, words: Sequence[Word], sheet: Sheet, columns: Columns, way: int) -> float:
    """How far the table goes on beyond the box: upwards if `way` is -1, and downwards if 1."""
    em, edge = sheet.em, box.y0 if way < 0 else box.y1
    y0, y1 = sorted((edge, edge + way * REACH * em))
    near = within(words, Box(box.x0 - 3 * em, y0, box.x1 + 3 * em, y1))
    if not near:
        return edge
    lines = [
        own
        for line in sheet_of(near, sheet.rules).lines[::way]
        if (own := [one for one in line if one.x0 < box.x1 and box.x0 < one.x1])
    ]
    level = level_of(sheet.lines[0 if way < 0 else -1])
    extent = columns.extent(0, len(columns) - 1)
    walls = [
        (top, foot)
        for x, top, foot in sheet.rules.upright
        if box.x0 - em < x < box.x1 + em and top < level < foot
    ]

    def is_ruled(one: float, other: float, along: tuple[float, float]) -> bool:
        return sheet.rules.level_between(min(one, other), max(one, other), *along) is not None

    has_rules = is_ruled(box.y0 - em, box.y1 + em, extent)
    for line in lines:
        y = level_of(line)
        is_walled = 2 * sum(top < y < foot for top, foot in walls) > len(walls) > 1
        sticks_out = line[0].x0 < box.x0 - 2 * em or line[-1].x1 > box.x1 + 2 * em
        if _is_caption(line) or NOTE.match(_text(line)) or sticks_out:
            break
        if not is_walled and (abs(y - level) > WIDEST_STEP * em or _is_prose(line, columns)):
            break
        is_beyond_rule = is_ruled(y, level, columns.extents[0])
        is_row = _is_row(line, columns, em)
        if not is_walled and not is_row and (walls or is_beyond_rule):
            break
        level = y
        is_closed = is_ruled(y, y + way * 1.5 * em, extent)
        # A heading over the figures, or a sum under them.
        is_over_values = line[0].x0 > columns.extents[0][1] and (
            line[0].is_figure if way > 0 else not has_rules and length_of(line[0].text) < SENTENCE
        )
        if is_walled or is_row or is_over_values or (is_closed and way < 0):
            edge = y + way * 0.55 * em
    return edge


def _is_row(line: Line, columns: Columns, em: float) -> bool:
    """Whether its gaps are the table's gutters."""
    gutters = [(a[1] - em, b[0] + em) for a, b in pairwise(columns.extents)]
    return len(line) > 1 and all(
        any(a.x1 < x1 and x0 < b.x0 for x0, x1 in gutters) and a.x0 < columns.extents[-1][0]
        for a, b in pairwise(line)
    )
