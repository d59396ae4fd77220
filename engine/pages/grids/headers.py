"""Finds how many of a table's lines are its header, and which columns each heading stands over."""

import re
from itertools import pairwise

import numpy as np

from engine.pages.grids.columns import Columns, free_columns
from engine.pages.grids.phrases import Line, Phrase, Sheet, level_of

# Figures that head columns more often than they fill them.
HEADING_FIGURE = re.compile(r"(?:1[5-9]|20)\d\d(?:\W{1,3}\d{1,4})?\W{0,3}|\(.*\)\W*|[%#$£€]")
AMOUNT = re.compile(r"\d{1,3}(?:[.,]\d+)? [a-z]")
MOST_LINES = 12


def count_header_lines(sheet: Sheet, columns: Columns) -> int:
    lines = sheet.lines[: MOST_LINES + 1]
    # Rows of figures under no name may be headings, such as ages or the numbers of columns.
    is_record = [_is_data(line) and line[0].first == 0 for line in lines]
    return _by_rules(sheet, columns, is_record) or _by_print(sheet, is_record)


def _by_rules(sheet: Sheet, columns: Columns, is_record: list[bool]) -> int:
    lines = sheet.lines[: len(is_record)]
    # The rule over the body runs under the names as well as under the values.
    stretches = columns.extents[0], columns.extent(min(1, len(columns) - 1), len(columns) - 1)
    ruled = [
        at
        for at, (y0, y1) in enumerate(pairwise(map(level_of, lines)), start=1)
        if all(sheet.rules.level_between(y0, y1, *one) is not None for one in stretches)
    ]
    if not ruled or sum(is_record[: ruled[0]]) > 1 or ruled[0] > 0.8 * len(sheet.lines):
        return 0
    for end, further in pairwise(ruled):
        band, above = lines[end:further], len(lines[end - 1])
        widest = max(map(len, band))
        divides_headings = above < widest - 1 or 2 * above <= widest
        is_unnamed = widest > 1 and all(line[0].first > 0 for line in band)
        if any(is_record[end:further]) or not (divides_headings or is_unnamed):
            return end
    return ruled[-1]


def _by_print(sheet: Sheet, is_record: list[bool]) -> int:
    """What stands over the first figures, or else is bold, or else has no name beside it."""
    lines = sheet.lines[: len(is_record)]
    is_plain = [not all(one.is_bold for one in line) for line in lines]
    end = is_record.index(True) if any(is_record) else len(lines)
    if not any(is_record) or sum(line[0].first == 0 and len(line) > 1 for line in lines[:end]) > 3:
        end = is_plain.index(True) if any(is_plain) else 0
        end = end or int(len(lines) > 1 and lines[0][0].first > 0)
    # A section's heading, or the start of a long name, belongs to the body.
    while end and lines[end - 1][-1].first == 0:
        end -= 1
    return end


def _is_data(line: Line) -> bool:
    values = [one for one in line if one.first > 0]
    amounts = (one for one in values if one.is_figure or AMOUNT.match(one.text))
    figures = sum(not HEADING_FIGURE.fullmatch(one.text) for one in amounts)
    return figures > 0 and figures >= 0.4 * len(values)


def spread_headings(sheet: Sheet, columns: Columns, header_lines: int) -> None:
    """Widen phrases to the columns that rules, or else their centring, give them."""
    is_ruled = _ruled_edges(sheet, columns)
    for index, line in enumerate(sheet.lines):
        is_header = index < header_lines
        for at, one in enumerate(line):
            least, most = free_columns(line, at, len(columns))
            if least < one.first or one.last < most:
                _spread_between_uprights(sheet, columns, one, least, most, is_ruled, is_header)
        if index < header_lines - 1 and not all(is_ruled[1:] or [False]):
            below = sheet.lines[index + 1 : header_lines]
            loose = [one for one in line if not _spread_over_rule(sheet, columns, one, line, below)]
            _spread_by_centring(columns, line, loose, below, sheet.em)


def _has_upright(sheet: Sheet, columns: Columns, edge: int, y: float) -> bool:
    x = columns.edges[edge]
    return sheet.rules.upright_between(x - 0.6 * sheet.em, x + 0.6 * sheet.em, y)


def _ruled_edges(sheet: Sheet, columns: Columns) -> list[bool]:
    levels = [line[0].y for line in sheet.lines if len(line) > 1]
    return [
        2 * sum(_has_upright(sheet, columns, edge, y) for y in levels) >= len(levels)
        for edge in range(len(columns.edges))
    ]


def _spread_between_uprights(
    sheet: Sheet,
    columns: Columns,
    one: Phrase,
    least: int,
    most: int,
    is_ruled: list[bool],
    is_header: bool,
) -> None:
    def is_open(edge: int) -> bool:
        return is_ruled[edge] and not _has_upright(sheet, columns, edge, one.y)

    # Beside a figure in the body, a missing rule is more likely worn away.
    if one.is_figure and not is_header:
        return
    while one.first > least and is_open(one.first - 1):
        one.first -= 1
    while one.last < most and is_open(one.last):
        one.last += 1


def _spread_over_rule(
    sheet: Sheet, columns: Columns, one: Phrase, line: Line, below: list[Line]
) -> bool:
    """A short rule under a heading shows its reach."""
    level = sheet.rules.level
    at, start, end = level.T
    under = level[(one.y < at) & (at < level_of(below[-1])) & (start < one.x) & (one.x < end)]
    if not len(under):
        return False
    y, x0, x1 = under[0]
    covered = [k for k, (a, b) in enumerate(columns.extents) if x0 < (a + b) / 2 < x1]
    for other in (line, *below):
        if level_of(other) < y and sum(x0 < phrase.x < x1 for phrase in other) > 1:
            return False
    least, most = free_columns(line, line.index(one), len(columns))
    if not covered or len(covered) == len(columns) or covered[0] < least or covered[-1] > most:
        return False
    one.first, one.last = min(one.first, covered[0]), max(one.last, covered[-1])
    return True


def _spread_by_centring(
    columns: Columns, line: Line, loose: Line, below: list[Line], em: float
) -> None:
    headed = {k for other in below for one in other if one.first == one.last for k in one.columns}
    values = [one for one in line if one.first > 0]

    def offset(one: Phrase, first: int, last: int) -> float:
        return abs(float(np.mean(columns.extent(first, last))) - one.x)

    # Headings that share out the columns evenly, as years do over their measures.
    share = (len(columns) - 1) // len(values) if values else 0
    if (
        len(values) > 1
        and share > 1
        and all(one in loose and one.text[-1] != "-" for one in values)
    ):
        start = len(columns) - share * len(values)
        ranges = [(first, first + share - 1) for first in range(start, len(columns), share)]
        pairs = list(zip(values, ranges, strict=True))
        is_inside = all(
            a <= one.first and one.last <= b and headed >= {a, b} for one, (a, b) in pairs
        )
        is_centred = all(offset(one, *ends) < 1.5 * em for one, ends in pairs)
        is_flush = all(abs(one.x0 - columns.extents[a][0]) < em / 2 for one, (a, _) in pairs)
        if is_inside and (is_centred or is_flush):
            for one, (first, last) in pairs:
                one.first, one.last = first, last
            return
    for one in loose:
        least, most = free_columns(line, line.index(one), len(columns))
        x0, x1 = columns.extent(one.first, one.last)
        is_own = min(abs(x0 - one.x0), abs(x1 - one.x1), offset(one, one.first, one.last)) < em / 2
        if len(line) == 1 and len(headed) > 4 and offset(one, 1, len(columns) - 1) < em:
            one.first, one.last = min(one.first, 1), len(columns) - 1
        if (
            one.first == 0
            or (is_own and one.first == one.last)
            or len(one.columns) == len(columns) - 1
        ):
            continue
        ranges = [
            (first, last)
            for first in range(max(least, 1), one.first + 1)
            for last in range(one.last, most + 1)
            if headed >= {first, last}
        ]
        if ranges:
            one.first, one.last = min(
                ranges, key=lambda ends: offset(one, *ends) + 0.1 * em * (ends[1] - ends[0])
            )
