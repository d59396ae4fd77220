"""Finds in a scan the entries of tables and lists: short runs of print among rules and leaders."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from engine.reading.marks import Marks, connected_marks, usual_height
from engine.reading.paged import Pixels

# All lengths are in heights of a usual glyph.
SMALLEST_LETTER, TALLEST_LETTER = 0.5, 2.4
SHORTEST_LEVEL_RULE, SHORTEST_UPRIGHT_RULE = 4.0, 2.8
THINNEST_LETTER = 0.22
# A worn rule has ink along this share of so long a course.
WORN_RULE, WORN_SHARE = 8.0, 0.68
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
    # 1 where the ink is a rule's.
    rules: Pixels
    glyph_px: float

    def tabular_bands(self) -> Iterator[tuple[int, int]]:
        """The top and bottom of each run of rows that are set as a table's are."""
        runs: list[list[Entry]] = []
        for row in filter(self.is_tabular, self.rows):
            if not runs or row[-1].top - runs[-1][-1].bottom > WIDEST_BREAK * self.glyph_px:
                runs.append([])
            runs[-1].append(row[-1])
        return ((run[0].top, run[-1].bottom) for run in runs if len(run) >= LEAST_ROWS)

    def is_tabular(self, row: list[Entry]) -> bool:
        glyph_px = self.glyph_px
        letters = [one for one in row if 0.7 * glyph_px < one.bottom - one.top < 3 * glyph_px]
        gutters = sum(
            b.left - a.right
            for a, b in pairwise(letters)
            if b.right - b.left < LONGEST_VALUE * glyph_px
            and b.left - a.right > NARROWEST_GUTTER * glyph_px
        )
        ruled = sum(self.rules[int(a.middle), a.right : b.left].any() for a, b in pairwise(letters))
        # A note in the margin, or a wide space in prose, leaves its line nearly full.
        return ruled > 1 or (gutters > 0 and gutters > (row[-1].right - row[0].left) / 6)


def find_print(ink: Pixels, least_glyph_px: float = 0) -> Print | None:
    """None if it has no letters. Worn type falls into pieces, and then seems smaller than it is."""
    if not (glyph_px := max(usual_height(connected_marks(ink)), least_glyph_px)):
        return None
    level = _rules(ink, SHORTEST_LEVEL_RULE * glyph_px, glyph_px)
    upright = cv2.transpose(_rules(cv2.transpose(ink), SHORTEST_UPRIGHT_RULE * glyph_px, glyph_px))
    upright |= _worn_rules(ink, glyph_px)
    # Worn letters are put together again, or a figure would lose its digit.
    mending = np.ones((round(0.12 * glyph_px) | 1,) * 2, np.uint8)
    marks = connected_marks(cv2.morphologyEx(ink & ~(level | upright), cv2.MORPH_CLOSE, mending))
    is_splinter = (marks.width < THINNEST_LETTER * glyph_px) & _down(upright, 6 * glyph_px)[
        marks.middle, marks.left + marks.width // 2
    ].astype(bool)
    marks = marks[~is_splinter & (marks.height < TALLEST_LETTER * glyph_px)]
    is_large = np.maximum(marks.height, 0.6 * marks.width) >= SMALLEST_LETTER * glyph_px
    turned = list(_turned_entries(marks[is_large & (marks.width < 2 * glyph_px)], ink, glyph_px))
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
    return Print(_rows(entries, glyph_px) + [[one] for one in turned], level | upright, glyph_px)


def _down(mask: np.ndarray, length_px: float) -> np.ndarray:
    return cv2.dilate(mask, np.ones((round(length_px) | 1, 1), np.uint8))


def _worn_rules(ink: Pixels, glyph_px: float) -> np.ndarray:
    """Upright hairlines that print in dashes. They fill more of their course than stems do."""
    stem = np.ones((1, max(round(0.2 * glyph_px), 2)), np.uint8)
    thin = ink & ~cv2.dilate(cv2.erode(ink, stem), stem, anchor=((stem.size - 1) // 2, 0))
    wavering = cv2.dilate(thin, np.ones((1, 3), np.uint8)) * np.uint8(255)
    length_px = round(WORN_RULE * glyph_px)
    course = (cv2.blur(wavering, (1, length_px)) > WORN_SHARE * 255).view(np.uint8)
    return _down(course, 0.6 * length_px) & _down(wavering & 1, 0.3 * glyph_px) & ~(ink & ~thin)


def _rules(ink: np.ndarray, shortest_px: float, glyph_px: float) -> np.ndarray:
    """The level ones. Thickening the ink lets them waver."""
    run = np.ones((1, round(shortest_px) | 1), np.uint8)
    wavering = cv2.dilate(ink, np.ones((2, 1), np.uint8))
    found = cv2.morphologyEx(wavering, cv2.MORPH_OPEN, run, borderValue=(0,))
    # The heads of Indian letters and the feet of Arabic ones join up too, but strokes meet them.
    count, labels, shapes, _ = cv2.connectedComponentsWithStats(found)
    if count == 1:
        return found
    reach = max(2, round(0.25 * glyph_px))
    y, x = np.nonzero(found[reach:-reach])
    is_met = (ink[y, x] & ~found[y, x]) | (ink[y + 2 * reach, x] & ~found[y + 2 * reach, x])
    met = np.bincount(labels[y + reach, x], is_met, count) / shapes[:, cv2.CC_STAT_AREA].clip(1)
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
    return [sorted(row, key=lambda one: one.left) for row in rows]
