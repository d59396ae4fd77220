"""Stacks the phrases of a column that are the lines of one cell."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np

from engine.pages.grids.columns import Columns
from engine.pages.grids.phrases import OPENER, Line, Phrase, Sheet, level_of
from engine.pages.grids.words import length_of

# A cell's lines, from the top down.
Stack = list[Phrase]

UNFINISHED = re.compile(r"(?:\w[-/\u2010\u00ad]|&|\b(?:and|or|of|the|for|in|to|with|by))$")
# Lines further apart than this, as a multiple of the closest, have a space between them.
SPACED = 1.25
# In ems, from one line to the next: no cell's lines stand further apart without a rule round them.
WIDEST_LEADING = 2.0


class Wrapping:
    """What a table's rules, figures and spacing say of where its rows begin."""

    def __init__(self, sheet: Sheet, columns: Columns, header_lines: int) -> None:
        self.sheet, self.columns, self.header_lines = sheet, columns, header_lines
        self.levels = [level_of(line) for line in sheet.lines]
        self.above = _phrases_above(sheet)
        body = sheet.lines[header_lines:]
        pitches = [b.y - a.y for b, a in self.above.items() if a.line >= header_lines]
        self.leading = float(np.quantile(pitches, 0.1)) if pitches else sheet.em
        # Where rows open with capitals, a small letter shows that a line runs on.
        self.opens_large = bool(body) and not _starts_small(body[0][0])
        self.records = _records(body)
        self.has_figures = len(self.records) >= max(2, 0.25 * len(body))
        self.is_spaced = [False, *(b - a > SPACED * self.leading for a, b in pairwise(self.levels))]
        # The lines that follow a rule, in any column.
        self.ruled = [at for at in range(1, len(sheet.lines)) if self._follows_rule(at)]
        self.in_ruled_row = self._lines_in_ruled_rows()

    def stacks(self) -> list[Stack]:
        stacks: list[Stack] = []
        owner: dict[Phrase, Stack] = {}
        for phrase in self.sheet.phrases:
            above = self.above.get(phrase)
            if above and owner[above][-1] is above and self._carries_on(owner[above], phrase):
                owner[phrase] = owner[above]
            else:
                stacks.append(owner.setdefault(phrase, []))
            owner[phrase].append(phrase)
        return stacks

    def is_one_ruled_row(self, line: int, later: int) -> bool:
        is_one_band = bisect(self.ruled, line) == bisect(self.ruled, later)
        return is_one_band and line in self.in_ruled_row and later in self.in_ruled_row

    def _rule_between(self, a: Phrase, b: Phrase) -> bool:
        x0, x1 = max(a.x0, b.x0), min(a.x1, b.x1)
        x0, x1 = (x0, x1) if x0 < x1 else (b.x0, b.x1)
        return self.sheet.rules.level_between(a.y, b.y, x0, x1) is not None

    def _follows_rule(self, at: int) -> bool:
        y0, y1 = self.levels[at - 1 : at + 1]
        rules = self.sheet.rules
        return any(rules.level_between(y0, y1, *one) is not None for one in self.columns.extents)

    def _lines_in_ruled_rows(self) -> set[int]:
        """Between two rules may stand one row of wrapped text, or a whole run of rows."""
        count = len(self.sheet.lines)
        starts = [self.header_lines, *(at for at in self.ruled if at > self.header_lines)]
        bands = [range(a, b) for a, b in pairwise([*starts, count])]
        rules, names = self.sheet.rules, self.columns.extents[0]
        top = self.levels[max(self.header_lines - 1, 0)]
        # A rule over a sum stops short of the names.
        if rules.level_between(top, self.levels[-1], *names) is None:
            return set()
        if len(bands) < 2 and not rules.upright_between(
            names[0], self.sheet.box.x1, self.levels[-1]
        ):
            return set()
        single = [band for band in bands if not self._has_several_rows(band, len(bands))]
        # A rule over a total does not make the rest one row.
        if 2 * len(single) <= len(bands) and len(single) < len(bands):
            single = [band for band in single if self.has_figures and self.records & set(band)]
        return {line for band in single for line in band}

    def _has_several_rows(self, band: range, bands: int) -> bool:
        lines = [self.sheet.lines[at] for at in band]
        figures = Counter(one.first for line in lines for one in line if one.is_figure)
        named = [line for line in lines if len(line) > 1 and line[0].first == 0]
        repeated = [count for count in figures.values() if count > 1]
        if sum(repeated) > 2 or (
            repeated and sum(one[0].line in self.records for one in named) > 1
        ):
            return True
        fresh = [line for line in named if not _starts_small(line[0])]
        if sum(self.is_spaced[line[0].line] for line in fresh if line[0].line > band.start):
            return len(fresh) > 1 and bands < 5
        is_most = len(band) > 0.6 * (len(self.sheet.lines) - self.header_lines)
        return is_most and bands < 3 and len(named) > 2

    def _carries_on(self, stack: Stack, phrase: Phrase) -> bool:
        above = stack[-1]
        if self._rule_between(above, phrase) or above.line < self.header_lines <= phrase.line:
            return False
        pitch = phrase.y - above.y
        if phrase.line < self.header_lines:
            is_near = pitch < 1.3 * WIDEST_LEADING * self.sheet.em or bool(self.ruled)
            return above.columns == phrase.columns and is_near
        if above.columns != phrase.columns and above.first != phrase.first:
            return False
        # Where a rule stops short of this column, the cell spans, unless it is only a sum's.
        if {above.line, phrase.line} <= self.in_ruled_row and (
            self.is_one_ruled_row(above.line, phrase.line) or self._is_ruled_column(phrase)
        ):
            return True
        if pitch > min(SPACED * self.leading, WIDEST_LEADING * self.sheet.em):
            return False
        if above.words[-1].leads or above.is_bold != phrase.is_bold:
            return False
        if self.has_figures:
            return self._wraps_among_figures(stack, phrase)
        return self._line_carries_on(self.sheet.lines[phrase.line])

    def _is_ruled_column(self, phrase: Phrase) -> bool:
        extent = self.columns.extent(phrase.first, phrase.last)
        y0, y1 = self.levels[self.header_lines], self.levels[-1]
        return self.sheet.rules.level_between(y0, y1, *extent) is not None and not phrase.is_figure

    def _wraps_among_figures(self, stack: Stack, phrase: Phrase) -> bool:
        """Each line of figures is a row, and the text between them belongs to one or to none."""
        above = stack[-1]
        has_record = any(one.line in self.records for one in stack)
        if phrase.line in self.records and (has_record or phrase.is_figure):
            return False
        if above.is_figure or above.text.endswith(":"):
            return False
        if UNFINISHED.search(above.text):
            return True
        between = range(above.line + 1, phrase.line)
        if any(at in self.records for at in between) and phrase.line not in self.records:
            return not has_record
        if _starts_small(phrase) and (not _starts_small(stack[0]) or self._is_full(above, phrase)):
            return True
        if has_record and phrase.first > 0 and self.sheet.lines[phrase.line][0].first > 0:
            return not phrase.is_figure
        # Rows that stand apart show which of them a line clings to.
        is_set_off = self.is_spaced[stack[0].line] or stack[0].line == self.header_lines
        rows_are_spaced = sum(self.is_spaced[self.header_lines :]) > 0.6 * len(self.records)
        is_uncased = phrase.text[0].isalpha() and phrase.text[0].upper() == phrase.text[0].lower()
        return self._is_full(above, phrase) and ((is_set_off and rows_are_spaced) or is_uncased)

    def _line_carries_on(self, line: Line) -> bool:
        """In a table of text, where no figures mark the rows."""
        pairs = [(self.above[one], one) for one in line if one in self.above]
        if any(a.is_figure and b.is_figure for a, b in pairs):
            return False
        wrapped = sum(self._is_full(a, b) or bool(UNFINISHED.search(a.text)) for a, b in pairs)
        if line[0].first > 0:
            return bool(wrapped) or any(OPENER.match(one.text) for one in line)
        if self.is_spaced[line[0].line]:
            return False
        if 2 * wrapped < len(pairs):
            return len(line) == 1 and _starts_small(line[0]) and self.opens_large
        body = self.is_spaced[self.header_lines + 1 :]
        if sum(body) >= max(1, len(body) / 8):
            return True
        return _starts_small(line[0]) and (self.opens_large or len(line) < len(self.columns))

    def _is_full(self, above: Phrase, phrase: Phrase) -> bool:
        """Whether the next word had no room on the line above. In a list of words, none has."""
        x0, x1 = self.columns.extent(above.first, above.last)
        word = phrase.words[0]
        needed = above.x1 - above.x0 + word.x1 - word.x0 + 0.3 * self.sheet.em
        is_text = len(above.words) > 1 or length_of(above.text) > 15
        return is_text and needed > 0.92 * (x1 - x0)


def _phrases_above(sheet: Sheet) -> dict[Phrase, Phrase]:
    above, latest = {}, dict[int, Phrase]()
    for phrase in sheet.phrases:
        if over := [latest[column] for column in phrase.columns if column in latest]:
            above[phrase] = max(over, key=lambda one: one.line)
        latest |= dict.fromkeys(phrase.columns, phrase)
    return above


def _records(body: list[Line]) -> set[int]:
    """The lines that have a figure in a column of figures."""
    by_column = defaultdict(list)
    for line in body:
        for one in line:
            by_column[one.first].append(one)
    return {
        one.line
        for own in by_column.values()
        if 2 * sum(one.is_figure for one in own) > len(own)
        for one in own
        if one.is_figure
    }


def _starts_small(phrase: Phrase) -> bool:
    text = phrase.text.lstrip("“‘\"'«„ ")
    return text[:1].islower() or (text[:1] == "(" and not re.match(r"\(\w{1,2}\) ", text))
