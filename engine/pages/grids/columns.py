"""Finds where a table's columns part, and gives each phrase its columns."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from engine.pages.grids.partings import Partings
from engine.pages.grids.phrases import Line, Phrase, Sheet

# What a phrase across a gutter counts against it, where a gap counts 1 for it. A line of one
# phrase is often a heading.
CROSSING, LONE_CROSSING = 0.6, 0.25
# In ems.
ALIGNED = 0.3


@dataclass(frozen=True)
class Columns:
    # Between the columns.
    edges: list[float]
    # From where to where each has print.
    extents: list[tuple[float, float]]

    def __len__(self) -> int:
        return len(self.extents)

    def extent(self, first: int, last: int) -> tuple[float, float]:
        return self.extents[first][0], self.extents[last][1]


def find_columns(sheet: Sheet) -> Columns:
    """It also cuts the sheet's phrases that run over a gutter, and joins those within a column."""
    edges, members = _filled(sheet, _edges(sheet))
    extents = [(min(p.x0 for p in own), max(p.x1 for p in own)) for own in members]
    columns = Columns(edges, extents)
    alignments = list(map(_alignment, members))
    for line in sheet.lines:
        parts = [part for one in line for part in _cut(one, columns, alignments, sheet.em)]
        line[:] = _placed(parts, columns, sheet.em)
    return columns


def _edges(sheet: Sheet) -> list[float]:
    slack = 0.05 * sheet.em
    gaps = [(a.x1 - slack, b.x0 + slack) for line in sheet.lines for a, b in pairwise(line)]
    prints = [
        (one.x0 + slack, one.x1 - slack, CROSSING if len(line) > 1 else LONE_CROSSING)
        for line in sheet.lines
        for one in line
    ]
    partings = Partings(gaps, prints)
    levels = np.array([line[0].y for line in sheet.lines])
    box = sheet.box
    ruled = []
    for x, count in _uprights(sheet, levels):
        if box.x0 < x < box.x1 and count > partings.crossing(x) and partings.take(x):
            ruled.append(x)
    unruled = list(partings.best_first())
    # Where rules part most columns, a gap inside one must be there in most of its lines.
    if len(ruled) >= max(1, len(unruled) / 2):
        unruled = [(x, gaps) for x, gaps in unruled if _parts_ruled_column(sheet, ruled, x, gaps)]
    return sorted([*ruled, *(x for x, _ in unruled)])


def _uprights(sheet: Sheet, levels: np.ndarray) -> list[tuple[float, int]]:
    """Where rules stand and how many lines they pass, the longest first."""
    found: list[list[tuple[float, int]]] = []
    for x, top, bottom in sheet.rules.upright:
        if count := int(((top < levels) & (levels < bottom)).sum()):
            if not found or x - found[-1][-1][0] > 0.4 * sheet.em:
                found.append([])
            found[-1].append((float(x), count))
    merged = [(max(own, key=lambda one: one[1])[0], sum(n for _, n in own)) for own in found]
    return sorted((one for one in merged if one[1] > len(levels) / 5), key=lambda one: -one[1])


def _parts_ruled_column(sheet: Sheet, ruled: Sequence[float], x: float, gaps: int) -> bool:
    left = max((edge for edge in ruled if edge < x), default=-np.inf)
    right = min((edge for edge in ruled if edge > x), default=np.inf)
    lines = sum(any(left < one.x < right for one in line) for line in sheet.lines)
    return gaps >= max(2, 0.5 * lines)


def _members(sheet: Sheet, edges: Sequence[float]) -> list[list[Phrase]]:
    """The phrases that lie wholly in each column."""
    members: list[list[Phrase]] = [[] for _ in range(len(edges) + 1)]
    for one in sheet.phrases:
        slack = min(0.2 * sheet.em, (one.x1 - one.x0) / 2)
        if (column := bisect(edges, one.x0 + slack)) == bisect(edges, one.x1 - slack):
            members[column].append(one)
    return members


def _filled(sheet: Sheet, edges: list[float]) -> tuple[list[float], list[list[Phrase]]]:
    """Without the edges of columns that hold next to nothing, and with each column's members."""
    while True:
        members = _members(sheet, edges)
        least = 2 if len(sheet.lines) > 4 else 1
        thin = [
            column
            for column, own in enumerate(members)
            if len(own) < least and not (own and own[0].line == 0)
        ]
        if not thin or not edges:
            return edges, members
        column = thin[0]
        sides = [side for side in (column - 1, column) if 0 <= side < len(edges)]
        own = members[column]
        del edges[min(sides, key=lambda side: abs(edges[side] - own[0].x) if own else side)]


def _alignment(phrases: Sequence[Phrase]) -> np.ndarray:
    """Where a column's phrases start, centre and end: infinite for what they do not agree on."""
    places = np.array([(one.x0, one.x, one.x1) for one in phrases])
    usual = np.median(places, axis=0)
    spread = abs(places - usual).mean(axis=0)
    return np.where(spread <= 1.5 * spread.min() + 1e-4, usual, np.inf)


def _cut(
    phrase: Phrase, columns: Columns, alignments: Sequence[np.ndarray], em: float
) -> Iterator[Phrase]:
    """Its parts, if they line up with the columns that they stand in. A heading's do not."""
    if bisect(columns.edges, phrase.x0) == bisect(columns.edges, phrase.x1):
        yield phrase
        return
    groups = groupby(phrase.words, lambda word: bisect(columns.edges, word.x))
    parts = [(column, Phrase(list(words), phrase.line)) for column, words in groups]
    fits = [
        bool(abs(alignments[column] - (part.x0, part.x, part.x1)).min() < ALIGNED * em)
        for column, part in parts
    ]
    words = list(parts[0][1].words)
    for at, ((_, before), (column, part)) in enumerate(pairwise(parts)):
        is_inside = phrase.line > 2 and part.x0 > columns.extents[column][0] - em / 2
        is_figure = (
            phrase.line and part.is_figure and (fits[at + 1] or is_inside or before.is_figure)
        )
        if is_figure or all(fits) or (fits[at] and fits[at + 1] and part.x0 - before.x1 > 0.4 * em):
            yield Phrase(words, phrase.line)
            words = []
        words += part.words
    yield Phrase(words, phrase.line)


def _placed(line: Line, columns: Columns, em: float) -> Line:
    placed: Line = []
    for one in line:
        first, last = bisect(columns.edges, one.words[0].x), bisect(columns.edges, one.words[-1].x)
        if placed and first <= placed[-1].last:
            first = placed[-1].first
            one = Phrase([*placed.pop().words, *one.words], one.line)
        one.first, one.last = first, last
        placed.append(one)
    # A heading also takes the free columns whose print it overhangs.
    for at, one in enumerate(placed):
        least, most = free_columns(placed, at, len(columns))
        while one.first > least and one.x0 < columns.extents[one.first - 1][1] - 0.3 * em:
            one.first -= 1
        while one.last < most and one.x1 > columns.extents[one.last + 1][0] + 0.3 * em:
            one.last += 1
    return placed


def free_columns(line: Line, at: int, count: int) -> tuple[int, int]:
    """The first and the last column that this phrase of the line could reach."""
    least = line[at - 1].last + 1 if at else 0
    return least, line[at + 1].first - 1 if at + 1 < len(line) else count - 1
