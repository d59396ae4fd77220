"""Reads again the entries of a table that Tesseract lost or misread among rules and leaders.

They are cut out and set as plain lines on one sheet, so a page costs one more short reading at
most, and a page without such entries none.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from engine.geometry import Box
from engine.reading.paged import Pixels
from engine.reading.preparation import PAGE_PX, PreparedPage, binarise, flatten, prepare
from engine.text.bidi import runs_leftwards
from engine.text.entries import LEAST_ROWS, SMALLEST_LETTER, TALLEST_LETTER, Entry, find_print
from engine.text.layer import LEAST_CONFIDENCE, Block, Layer, Line, Word, mean_confidence
from engine.text.spacing import join_words

# Confidences: a first reading at least this sure stands, and a second less sure is no reading.
SURE, LEAST_SURE = 0.85, 0.2
# A table with fewer doubtful entries is not worth starting Tesseract for.
LEAST_DOUBTFUL, LEAST_DOUBTFUL_SHARE = 2, 0.1
# In glyph heights: how far a header or a sum stands from the rows, and the spaces on the sheet.
HEAD, FOOT, SPACE = 10, 6, 1.5
# A glyph's height on the sheet, and the sheet's greatest side. Tesseract takes 32,767.
SHEET_GLYPH_PX, MOST_SHEET_PX = 24, 16_000
# Tesseract reads a scan's ragged figures better once shrinking has smoothed them.
READ_SCALE = 0.75
LEAST_SIDE_PX, MOST_BAND_PX = 32, 6000
# In glyph heights: a longer entry is a line of prose, which the first reading had its best of.
LONGEST_ENTRY = 32
# A share of the page's height with no line in it, where a whole table may have been lost.
WIDEST_HOLE = 0.1
# A leader, a rule, or figures in a row.
TABULAR = re.compile(r"\.\.\.\.|\||(?: [-.·:]){2}|\d \W?\d\S* \W?\d")
# What is made of a piece of a brace or a rule.
SCRAP = re.compile(r"[|¦\\{}\[\]‘’'`,.©«>]+")
# All that a cell may say, with no letter in it.
DASH_OR_DITTO = re.compile(r'[—–]+|[”„“"〃]|,,')


class Band(NamedTuple):
    """A stretch of the page that is set as a table, in the page's pixels."""

    top: int
    bottom: int
    glyph_px: float
    skew_degrees: float


@dataclass
class Cutting:
    """An entry, as the page has it and as it was read."""

    picture: Pixels
    box: Box
    is_turned: bool
    first: list[Word]
    second: list[Word] = field(default_factory=list)
    # Whether a word of the first reading runs on into another entry.
    is_tangled: bool = False

    def part(self, start: float, end: float) -> Box:
        """Between these shares of its length."""
        x0, y0, x1, y1 = self.box
        if self.is_turned:
            return Box(x0, y1 - end * (y1 - y0), x1, y1 - start * (y1 - y0))
        return Box(x0 + start * (x1 - x0), y0, x0 + end * (x1 - x0), y1)

    @cached_property
    def is_whole(self) -> bool:
        """Whether the words of the first reading cover it and nothing else."""
        if not self.first or self.is_turned or self.is_tangled:
            return False
        x0, y0, x1, y1 = Box.around(word.box for word in self.first if word.box)
        slack = 0.9 * self.box.width * self.picture.shape[0] / self.picture.shape[1]
        is_level = y1 - y0 < 1.4 * self.box.height
        short, over = (max(way * (x0 - self.box.x0), way * (self.box.x1 - x1)) for way in (1, -1))
        # A sure word that runs over has letters which touch something, and so are in no entry.
        is_sure = all((word.confidence or 0) >= SURE for word in self.first)
        return is_level and short < slack and (over < slack or is_sure)

    @property
    def is_doubtful(self) -> bool:
        return not self.is_whole or any(
            (word.confidence or 0) < SURE or "|" in word.text for word in self.first
        )

    @property
    def is_bettered(self) -> bool:
        first = (mean_confidence(self.first) or 0) if self.is_whole else 0
        # A tangled word goes with the first of its entries that is bettered, so all must be.
        least = -1 if self.is_tangled else max(first, LEAST_SURE)
        return bool(self.second) and (mean_confidence(self.second) or 0) > least


def with_tables_read(layer: Layer, grey: Pixels, read: Callable[[Pixels], Layer]) -> Layer:
    """`layer` is the first reading of `grey`, which is upright. `read` takes a block of lines."""
    if not _may_have_table(layer):
        return layer
    words = [word for line in layer.lines for word in line.words if word.box]
    rows: list[list[Cutting]] = []
    litter: set[Word] = set()
    bands = list(_bands(grey, PAGE_PX))
    # Hairlines that OCR read as letters may be too faint to see at a glance.
    is_ruled = sum("|" in line.text for line in layer.lines) >= 2 * LEAST_ROWS
    if not bands and is_ruled and max(grey.shape) > PAGE_PX:
        bands = list(_bands(grey, 2 * PAGE_PX))
    for band in bands:
        found, unprinted = _cuttings(grey, band, words)
        every = [one for row in found for one in row]
        doubtful = sum(one.is_doubtful for one in every)
        if doubtful >= max(LEAST_DOUBTFUL, LEAST_DOUBTFUL_SHARE * len(every)):
            rows += (row for row in found if any(one.is_doubtful for one in row))
            litter.update(unprinted)
    if not rows:
        return layer
    _read_as_sheet(rows, read)
    bettered = [one for row in rows for one in row if one.is_doubtful and one.is_bettered]
    # Pictures and ornaments also look like entries, and are read no better the second time.
    if (mean_confidence([word for one in bettered for word in one.second]) or 0) < LEAST_CONFIDENCE:
        return layer
    return _spliced(layer, bettered, litter)


def _may_have_table(layer: Layer) -> bool:
    """Prose has long, even lines from head to foot, and its picture needs no second look."""
    lines = [line for line in layer.lines if line.box]
    levels = sorted(line.box.y0 for line in lines if line.box)
    if not levels or max(np.diff(levels), default=1) > WIDEST_HOLE or levels[-1] - levels[0] < 0.6:
        return True
    # From the second line, since a running head is broken by its page number.
    return sum(map(_is_broken, lines[1:])) >= LEAST_ROWS


def _is_broken(line: Line) -> bool:
    boxes = sorted(word.box for word in line.words if word.box)
    height = min((box.height for box in boxes if box.height > 0.005), default=0.01)
    has_gap = any(b.x0 - a.x1 > 5 * height for a, b in pairwise(boxes))
    is_short = len(line.text) < 20 and not line.text.endswith((".", "。", "।"))
    return has_gap or is_short or bool(TABULAR.search(line.text))


def _bands(grey: Pixels, longest_px: int) -> Iterator[Band]:
    scale = min(longest_px / max(grey.shape), 1)
    if min(grey.shape) * scale < LEAST_SIDE_PX:
        return
    glance = prepare(_scaled(grey, scale))
    if not (found := find_print(glance.ink)):
        return
    glyph_px, reached = found.glyph_px / scale, 0
    for top, bottom in found.tabular_bands():
        start = max(round(top / scale - HEAD * glyph_px), reached)
        reached = min(round(bottom / scale + FOOT * glyph_px), grey.shape[0])
        if reached - start >= LEAST_SIDE_PX:
            yield Band(start, reached, glyph_px, glance.skew_degrees)


def _scaled(grey: Pixels, scale: float) -> Pixels:
    way = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    size = [max(round(side * scale), 1) for side in grey.shape[::-1]]
    return np.asarray(cv2.resize(grey, size, interpolation=way), np.uint8)


def _cuttings(
    grey: Pixels, band: Band, words: Sequence[Word]
) -> tuple[list[list[Cutting]], list[Word]]:
    """Its entries in rows, and the words that the first reading made of its rules and leaders."""
    scale = min(SHEET_GLYPH_PX / band.glyph_px, MOST_BAND_PX / max(grey.shape))
    flat = _scaled(flatten(grey[band.top : band.bottom]), scale)
    turn = cv2.getRotationMatrix2D((flat.shape[1] / 2, flat.shape[0] / 2), band.skew_degrees, 1)
    flat = np.asarray(cv2.warpAffine(flat, turn, flat.shape[::-1], borderValue=(255,)), np.uint8)
    page = PreparedPage(binarise(flat), band.skew_degrees)
    if not (found := find_print(page.ink, 0.9 * band.glyph_px * scale)):
        return [], []
    flat[found.rules > 0] = 255
    top, bottom, glyph = np.divide((band.top, band.bottom, band.glyph_px), grey.shape[0]).tolist()
    near = [word for word in words if word.box and top < word.box.y1 and word.box.y0 < bottom]
    boxes = np.reshape([word.box for word in near], (-1, 4))
    entries_under = np.zeros(len(near), int)
    rows = []
    standing: set[Word] = set()
    for entries in found.rows:
        row = []
        length_px = sum(one.right - one.left for one in entries)
        is_prose = length_px > LONGEST_ENTRY * found.glyph_px and not found.is_tabular(entries)
        for entry in entries:
            x0, y0, x1, y1 = page.on_original(entry.left, entry.top, entry.right, entry.bottom)
            box = Box(x0, top + y0 * (bottom - top), x1, top + y1 * (bottom - top))
            is_over = _overlaps(boxes, box)
            entries_under += is_over
            first = [near[at] for at in np.flatnonzero(is_over)]
            is_cut = entry.top < 2 or entry.bottom > flat.shape[0] - 2
            is_long = is_prose or entry.right - entry.left > LONGEST_ENTRY * found.glyph_px
            if is_cut or is_long or any(_is_headline(word, glyph) for word in first):
                standing.update(first)
            else:
                row.append(Cutting(_picture(flat, entry), box, entry.is_turned, first))
        rows.append(row)
    rows = [[one for one in row if standing.isdisjoint(one.first)] for row in rows]
    tangled = {near[at] for at in np.flatnonzero(entries_under > 1)}
    for one in (one for row in rows for one in row):
        one.is_tangled = not tangled.isdisjoint(one.first)
    is_unprinted = (entries_under == 0) & (top < boxes[:, 1]) & (boxes[:, 3] < bottom)
    return rows, [
        near[at] for at in np.flatnonzero(is_unprinted) if _is_litter(near[at], grey, glyph)
    ]


def _overlaps(boxes: np.ndarray, box: Box) -> np.ndarray:
    shared = np.minimum(boxes[:, 2:], box[2:]) - np.maximum(boxes[:, :2], box[:2])
    least = np.minimum(boxes[:, 2:] - boxes[:, :2], (box.width, box.height))
    return (shared > (0.3, 0.5) * least).all(axis=1)


def _is_headline(word: Word, glyph: float) -> bool:
    """Its letters are too large to be an entry's, but a dot or an accent of theirs is not."""
    is_large = word.box is not None and word.box.height > TALLEST_LETTER * glyph
    return is_large and (word.confidence or 0) >= SURE and len(word.text) > 2


def _is_litter(word: Word, grey: Pixels, glyph: float) -> bool:
    """Of a word with no entry under it. White letters on a dark ground make none."""
    assert word.box
    x0, y0, x1, y1 = np.multiply(word.box, grey.shape[::-1] * 2).astype(int)
    is_reversed = word.box.height > SMALLEST_LETTER * glyph and (
        np.median(grey[max(y0 - 2, 0) : y1 + 2, x0 : x1 + 1]) < 128
    )
    return not (is_reversed or DASH_OR_DITTO.fullmatch(word.text) or _is_headline(word, glyph))


def _picture(flat: Pixels, entry: Entry) -> Pixels:
    picture = flat[
        max(entry.top - 1, 0) : entry.bottom + 1, max(entry.left - 1, 0) : entry.right + 1
    ]
    return np.rot90(picture, -1) if entry.is_turned else picture


def _read_as_sheet(rows: Sequence[Sequence[Cutting]], read: Callable[[Pixels], Layer]) -> None:
    """Give each cutting its second reading. A row's sure entries help to read the others."""
    space = round(SPACE * SHEET_GLYPH_PX)
    placed: list[tuple[Cutting, Box]] = []
    top = space
    for row in rows:
        left, height = space, max(one.picture.shape[0] for one in row)
        if top + height > MOST_SHEET_PX:
            break
        for one in row:
            own_height, width = one.picture.shape
            y0 = top + (height - own_height) // 2
            placed.append((one, Box(left, y0, left + width, y0 + own_height)))
            left += width + space
        top += height + space
    if not placed:
        return
    edges = np.array([box for _, box in placed], int)
    sheet = np.full((top, edges[:, 2].max() + space), 255, np.uint8)
    for (one, _), (x0, y0, x1, y1) in zip(placed, edges, strict=True):
        sheet[y0:y1, x0:x1] = one.picture
    for word in (
        word for line in read(_scaled(sheet, READ_SCALE)).lines for word in line.words if word.box
    ):
        assert word.box
        box = Box(*np.multiply(word.box, sheet.shape[::-1] * 2).tolist())
        shared = (np.minimum(edges[:, 2:], box[2:]) - np.maximum(edges[:, :2], box[:2])).clip(0)
        if (areas := shared.prod(axis=1)).any() and not SCRAP.fullmatch(word.text):
            one, place = placed[areas.argmax()]
            start, end = np.clip(
                (np.array([box.x0, box.x1]) - place.x0) / place.width, 0, 1
            ).tolist()
            one.second.append(word._replace(box=one.part(start, end)))


def _spliced(layer: Layer, bettered: Sequence[Cutting], litter: set[Word]) -> Layer:
    """A new word joins the nearest line that it is level with, so the order of reading is kept."""
    gone = litter.union(*(one.first for one in bettered))
    drafts = [[_Draft(line, gone) for line in block.lines] for block in layer.blocks]
    every = [draft for block in drafts for draft in block]
    for one in bettered:
        level = [] if one.is_turned else [draft for draft in every if draft.is_level_with(one.box)]
        draft = min(level, key=lambda draft: draft.distance_to(one.box), default=None)
        if draft is None:
            draft = _Draft(Line("", one.box), gone, is_turned=one.is_turned)
            every.append(draft)
            _insert(draft, drafts)
        draft.added += one.second
    blocks = ([line for draft in block if (line := draft.line()).words] for block in drafts)
    return replace(
        layer,
        blocks=tuple(
            Block(tuple(lines), Box.around(line.box for line in lines if line.box))
            for lines in blocks
            if lines
        ),
    )


class _Draft:
    """A line, as words are taken from it and added to it."""

    def __init__(self, first: Line, gone: set[Word], *, is_turned: bool = False) -> None:
        self.first, self.is_turned = first, is_turned
        self.box = first.box or Box(0, 0, 0, 0)
        self.kept = [word for word in first.words if word not in gone]
        self.added: list[Word] = []

    def is_level_with(self, box: Box) -> bool:
        offset = abs(self.box.y0 + self.box.y1 - box.y0 - box.y1) / 2
        return not self.is_turned and offset < box.height / 2 and self.box.height < 2.5 * box.height

    def distance_to(self, box: Box) -> float:
        return max(self.box.x0 - box.x1, box.x0 - self.box.x1, 0)

    def line(self) -> Line:
        words = [*self.kept, *self.added]
        if words == list(self.first.words):
            return self.first
        if not self.is_turned:
            is_leftward = runs_leftwards("".join(word.text for word in words))
            words.sort(key=lambda word: word.box.x0 if word.box else 0, reverse=is_leftward)
        boxes = [word.box for word in words if word.box]
        text = join_words([word.text for word in words])
        return Line(text, Box.around(boxes) if boxes else None, tuple(words))


def _insert(new: _Draft, blocks: list[list[_Draft]]) -> None:
    """After the nearest line above it, in its own column of the page if there is one."""
    above = [
        (draft.distance_to(new.box) + new.box.y0 - draft.box.y0, index, at)
        for index, block in enumerate(blocks)
        for at, draft in enumerate(block)
        if draft.box.y0 <= new.box.y0
    ]
    if above:
        _, index, at = min(above)
        blocks[index].insert(at + 1, new)
    else:
        blocks.insert(0, [new])
