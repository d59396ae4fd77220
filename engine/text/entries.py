"""Finds in a scan the entries of tables and lists: short runs of print among rules and leaders."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from engine.reading.marks import Marks, connected_marks, project, usual_height
from engine.reading.paged import Pixels

# All lengths are in heights of a usual glyph.
SMALLEST_LETTER, TALLEST_LETTER = 0.5, 2.4
SHORTEST_LEVEL_RULE, SHORTEST_UPRIGHT_RULE = 4.0, 2.8
THINNEST_LETTER = 0.22
# Over so long a course, a worn rule has ink in this share of the space between lines.
WORN_RULE, WORN_SHARE = 16.0, 0.3
# In pixels: smaller type has stems as thin as hairlines, and letters that run together.
SHARP_GLYPH_PX = 18
WIDEST_SPACE, WIDEST_KERN = 1.2, 0.4
# A row of a table ends in an entry no longer than the first, after a rule or a gap of the second.
LONGEST_VALUE, NARROWEST_GUTTER = 12.0, 2.0
# A table has so many such rows, with no more than this between any two.
LEAST_ROWS, WIDEST_BREAK = 3, 9.0


@dataclass(frozen=True)
class Entry:
    # In pixels.
    left: int
    top: int
    right: int
    bottom: int
    # Whether it is a heading that runs up the page.
    is_turned: bool = False

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


@dataclass(frozen=True)
class Print:
    """What is left of a level picture without its rules, leaders, braces and dirt."""

    # From the top down, each from the left.
    rows: list[list[Entry]]
    # 1 for all ink but the rules', and 1 for theirs.
    ink: Pixels
    rules: Pixels
    glyph_px: float

    def tabular_bands(self) -> Iterator[tuple[int, int]]:
        """The top and bottom of each run of rows that are set as a table's are."""
        runs: list[list[list[Entry]]] = []
        for row in filter(self.is_tabular, self.rows):
            if not runs or row[-1].top - runs[-1][-1][-1].bottom > WIDEST_BREAK * self.glyph_px:
                runs.append([])
            runs[-1].append(row)
        for run in runs:
            top, bottom = min(one.top for one in run[0]), max(one.bottom for one in run[-1])
            is_ruled = sum(map(self._is_ruled, run)) >= LEAST_ROWS
            if (is_ruled or self._has_column(run)) and self._is_mostly_type(top, bottom):
                yield top, bottom

    def _has_column(self, rows: list[list[Entry]]) -> bool:
        """Whether short entries start or end under one another in most of the rows."""
        values = [
            (one.left, one.right)
            for row in rows
            for one in row[1:]
            if 0.35 < (one.right - one.left) / self.glyph_px < LONGEST_VALUE
        ]
        edges = np.sort(np.reshape(values, (-1, 2)), axis=0).T
        aligned = (
            np.searchsorted(one, one + 0.6 * self.glyph_px) - np.arange(len(one)) for one in edges
        )
        return bool(max(one.max(initial=0) for one in aligned) >= max(LEAST_ROWS, 0.4 * len(rows)))

    def _is_mostly_type(self, top: int, bottom: int) -> bool:
        """A picture's hatching also falls into rows."""
        entries = (one for row in self.rows for one in row if top <= one.middle <= bottom)
        typed = sum(self.ink[one.top : one.bottom, one.left : one.right].sum() for one in entries)
        return bool(typed > 0.55 * self.ink[top:bottom].sum())

    def _is_ruled(self, row: list[Entry]) -> bool:
        """By more than a rule between two columns of prose, or one at the leaf's edge."""
        wide = [one for one in row if one.right - one.left > 0.8 * self.glyph_px]
        gaps = (self.rules[int(a.middle), a.right : b.left] for a, b in pairwise(wide))
        return len([gap for gap in gaps if gap.any()]) > 1

    def is_tabular(self, row: list[Entry]) -> bool:
        glyph_px = self.glyph_px
        letters = [one for one in row if 0.7 * glyph_px < one.bottom - one.top < 3 * glyph_px]
        gutters = sum(
            b.left - a.right
            for a, b in pairwise(letters)
            if b.right - b.left < LONGEST_VALUE * glyph_px
            and b.left - a.right > NARROWEST_GUTTER * glyph_px
            # A bent line of prose falls into several rows, with gaps that are not blank.
            and self.ink[b.top : int(b.middle) + 1, a.right : b.left].any(axis=0).mean() < 0.3
        )
        # A note in the margin, or a wide space in prose, leaves its line nearly full.
        return self._is_ruled(row) or (gutters > 0 and gutters > (row[-1].right - row[0].left) / 6)


def find_print(ink: Pixels, least_glyph_px: float = 0) -> Print | None:
    """None if it has no letters. Worn type falls into pieces, and then seems smaller than it is."""
    marks = connected_marks(ink)
    if not (glyph_px := max(usual_height(marks), least_glyph_px)):
        return None
    level = _rules(ink, SHORTEST_LEVEL_RULE * glyph_px, glyph_px)
    upright = cv2.transpose(_rules(cv2.transpose(ink), SHORTEST_UPRIGHT_RULE * glyph_px, glyph_px))
    if is_sharp := glyph_px >= SHARP_GLYPH_PX:
        # A rough edge would leave shavings.
        upright = cv2.dilate(upright, np.ones((1, 3), np.uint8)) | _worn_rules(ink, marks, glyph_px)
    ink = ink & ~(level | upright)
    marks = _mended_marks(ink, glyph_px) if is_sharp else connected_marks(ink)
    beside = cv2.dilate(_down(upright, 6 * glyph_px), np.ones((1, 5), np.uint8))
    is_on_rule = beside[marks.middle, marks.left + marks.width // 2] > 0
    is_splinter = is_on_rule & (marks.width < THINNEST_LETTER * glyph_px)
    marks = marks[~is_splinter & (marks.height < TALLEST_LETTER * glyph_px)]
    turned = list(_turned_entries(marks, ink, glyph_px)) if is_sharp else []
    for one in turned:
        is_beside = (marks.right <= one.left) | (marks.left >= one.right)
        marks = marks[is_beside | (marks.bottom <= one.top) | (marks.top >= one.bottom)]
    is_comma = (marks.height < 0.75 * glyph_px) & (marks.width < 0.4 * glyph_px)
    is_letter = (marks.height >= SMALLEST_LETTER * glyph_px) & ~is_comma
    stops = marks[~is_letter & (marks.width * marks.height > (0.1 * glyph_px) ** 2)]
    walls = _down(upright, 1.5 * glyph_px)
    entries = [
        _with_stops(Entry(left, top, right, bottom), stops, glyph_px)
        for left, top, right, bottom in _runs(marks[is_letter], walls, WIDEST_SPACE * glyph_px)
        if right - left >= THINNEST_LETTER * glyph_px
    ]
    return Print(
        _rows(entries, glyph_px) + [[one] for one in turned], ink, level | upright, glyph_px
    )


def _mended_marks(ink: Pixels, glyph_px: float) -> Marks:
    """The pieces of worn letters are put together again, or a figure would lose a digit."""
    _, labels, shapes, _ = cv2.connectedComponentsWithStats(ink)
    # Whole letters are left alone, or close lines would run together.
    pieces = (shapes[:, cv2.CC_STAT_HEIGHT] < 0.7 * glyph_px).view(np.uint8)[labels.view(np.int32)]
    reach = np.ones((round(0.12 * glyph_px) | 1,) * 2, np.uint8)
    closed: np.ndarray = cv2.morphologyEx(ink, cv2.MORPH_CLOSE, reach)
    return connected_marks(ink | (closed & cv2.dilate(pieces, reach)))


def _down(mask: np.ndarray, length_px: float) -> np.ndarray:
    return cv2.dilate(mask, np.ones((round(length_px) | 1, 1), np.uint8))


def _worn_rules(ink: Pixels, marks: Marks, glyph_px: float) -> np.ndarray:
    """Upright hairlines that print in dashes. They run on between the lines, as no stem does."""
    stem = np.ones((1, max(round(0.2 * glyph_px), 2)), np.uint8)
    thick: np.ndarray = cv2.dilate(cv2.erode(ink, stem), stem, anchor=((stem.size - 1) // 2, 0))
    is_tall = (0.6 * glyph_px < marks.height) & (marks.height < 1.6 * glyph_px)
    letters = marks[is_tall & (marks.width > 0.3 * glyph_px)]
    # The tails of commas hang under the line.
    feet = np.minimum(letters.bottom + round(0.12 * glyph_px), len(ink))
    typed = project(letters.top + 2, feet, np.ones(len(letters)), len(ink))
    line = ((typed > 0) * np.uint8(255))[:, None]
    between = _down(line, 1.5 * glyph_px) & ~line
    thin: np.ndarray = cv2.dilate(ink & ~thick, np.ones((1, 3), np.uint8))
    course = 1, round(WORN_RULE * glyph_px)
    room = cv2.blur(between, course)
    least = np.where(room > 20, WORN_SHARE * room, 255).astype(np.uint8)
    # It ends with its last dash, and not in the heading or the prose beyond.
    bridge = np.ones((round(4 * glyph_px) | 1, 1), np.uint8)
    dashed: np.ndarray = cv2.morphologyEx(thin & ~line, cv2.MORPH_CLOSE, bridge, borderValue=(0,))
    return (cv2.blur(thin * between, course) > least) & dashed & ~thick


def _rules(ink: np.ndarray, shortest_px: float, glyph_px: float) -> np.ndarray:
    """The level ones. Thickening the ink lets them waver."""
    run = np.ones((1, round(shortest_px) | 1), np.uint8)
    wavering = cv2.dilate(ink, np.ones((2, 1), np.uint8))
    found: np.ndarray = cv2.morphologyEx(wavering, cv2.MORPH_OPEN, run, borderValue=(0,))
    # The heads of Indian letters and the feet of Arabic ones join up too, but strokes meet them.
    if not cv2.countNonZero(found):
        return found
    count, labels = cv2.connectedComponents(found)
    reach = max(2, round(0.25 * glyph_px))
    y, x = np.nonzero(found[reach:-reach])
    is_met = (ink[y, x] & ~found[y, x]) | (ink[y + 2 * reach, x] & ~found[y + 2 * reach, x])
    own = labels[y + reach, x]
    met = np.bincount(own, is_met, count) / np.bincount(own, minlength=count).clip(1)
    is_rule = (met < 0.2).astype(np.uint8)
    is_rule[0] = 0
    return cv2.dilate(is_rule[labels], np.ones((2, 1), np.uint8), anchor=(0, 1))


def _runs(marks: Marks, walls: np.ndarray, widest_gap_px: float) -> list[tuple[int, int, int, int]]:
    """The edges of each run of marks that stand level, with no wall between them."""
    cores = np.zeros(walls.shape, np.uint8)
    reach = round(widest_gap_px / 2)
    for left, right, middle, height in zip(
        *(one.tolist() for one in (marks.left, marks.right, marks.middle, marks.height)),
        strict=True,
    ):
        cores[
            middle - height // 4 : middle + height // 4 + 1, max(left - reach, 0) : right + reach
        ] = 1
    count, labels = cv2.connectedComponents(cores & ~walls, connectivity=4)
    own = labels[marks.middle, marks.left + marks.width // 2]
    low, high = np.full((count, 2), max(walls.shape)), np.zeros((count, 2), int)
    np.minimum.at(low, own, np.column_stack([marks.left, marks.top]))
    np.maximum.at(high, own, np.column_stack([marks.right, marks.bottom]))
    return [(*low[label].tolist(), *high[label].tolist()) for label in np.unique(own) if label]


def _turned_entries(marks: Marks, ink: Pixels, glyph_px: float) -> Iterator[Entry]:
    """Turned letters are wider than tall, and stand closer over one another than lines do."""
    is_large = np.maximum(marks.height, 0.6 * marks.width) >= SMALLEST_LETTER * glyph_px
    marks = marks[is_large & (marks.width < 2 * glyph_px)]
    across = Marks(marks.top, marks.left, marks.height, marks.width)
    clear = np.zeros(ink.shape[::-1], np.uint8)
    words = []
    for top, left, bottom, right in _runs(across, clear, WIDEST_KERN * glyph_px):
        if bottom - top > 2.5 * glyph_px and right - left < 2 * glyph_px:
            own = marks[(left <= marks.left) & (marks.right <= right)]
            own = own[(top <= own.top) & (own.bottom <= bottom)]
            is_close = own.height.sum() > 0.78 * (bottom - top)
            if len(own) > 2 and is_close and np.mean(own.width > own.height) > 0.6:
                words.append((top, left, bottom, right))
    if len(words) < 2:
        return
    for top, left, bottom, right in _runs(across, clear, 1.4 * glyph_px):
        inside = [b - t for t, x0, b, x1 in words if top <= t < bottom and left <= x0 < x1 <= right]
        if sum(inside) > 0.25 * (bottom - top) and right - left < 2.2 * glyph_px:
            yield Entry(left, top, right, bottom, is_turned=True)


def _with_stops(entry: Entry, stops: Marks, glyph_px: float) -> Entry:
    """With its accents, and a sign or a stop at either end that is not the first of a leader."""
    left, top, right, bottom = entry.left, entry.top, entry.right, entry.bottom
    near = stops[
        (top - 0.45 * glyph_px < stops.top)
        & (stops.top < bottom)
        & (top - 0.3 * glyph_px < stops.bottom)
    ]
    before = np.sort(left - near.right[near.left < left])
    after = np.sort(near.left[near.right > right] - right)
    if len(before) and before[0] < 0.5 * glyph_px and not (before[1:2] < 1.6 * glyph_px).any():
        left = int(near.left[near.left < left].max())
    if len(after) and after[0] < 0.5 * glyph_px and not (after[1:2] < 1.6 * glyph_px).any():
        right = int(near.right[near.right > right].min())
    own = near[(left <= near.left) & (near.right <= right)]
    return Entry(left, int(own.top.min(initial=top)), right, int(own.bottom.max(initial=bottom)))


def _rows(entries: list[Entry], glyph_px: float) -> list[list[Entry]]:
    rows: list[list[Entry]] = []
    for entry in sorted(entries, key=lambda one: one.middle):
        if not rows or entry.middle - rows[-1][0].middle > 0.8 * glyph_px:
            rows.append([])
        rows[-1].append(entry)
    return [_joined(sorted(row, key=lambda one: one.left), glyph_px) for row in rows]


def _joined(row: list[Entry], glyph_px: float) -> list[Entry]:
    """A large comma is no entry, and the two sides of a small one, which both claim it, are one."""
    joined = row[:1]
    for one in row[1:]:
        last = joined[-1]
        if one.right <= last.right or 0 < last.right - one.left < 0.5 * glyph_px:
            top, bottom = min(last.top, one.top), max(last.bottom, one.bottom)
            joined[-1] = Entry(last.left, top, max(last.right, one.right), bottom)
        else:
            joined.append(one)
    return joined
