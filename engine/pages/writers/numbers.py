"""Says which of a table's cells can be given as numbers without changing what they say."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from engine.reading.numbers import FORMS, decimal_mark_of

# A spreadsheet keeps no more, and as many as the second with no separator are an identifier.
MOST_DIGITS, IDENTIFIER_DIGITS = 15, 10
NUMBER = re.compile(r"(?P<sign>[-+−–]?)(?P<figures>(?:\d[\d.,'’\s]*|[.,]\d*)?\d)(?P<percent>\s?%)?")
# Such as 007, 1.2.3 and 9780306406157. In a column that has one, 12 is a code too.
CODE = re.compile(rf"0\d[\d.\s]*|\d+(?:\.\d{{1,2}}){{2,}}|\d{{{IDENTIFIER_DIGITS},}}")


class Number(NamedTuple):
    # With as many decimals as were printed. That of 12% is 12.
    value: Decimal
    is_grouped: bool
    is_percent: bool
    has_plus: bool

    @property
    def amount(self) -> Decimal:
        return self.value / 100 if self.is_percent else self.value

    @property
    def format(self) -> str:
        """By which a spreadsheet shows it as it was printed."""
        decimals = "0" * -int(self.value.as_tuple().exponent)
        figures = f"{'#,##0' if self.is_grouped else '0'}.{decimals}".rstrip(".")
        return "+" * self.has_plus + figures + "%" * self.is_percent


def numbers_in(texts: Mapping[tuple[int, int], str]) -> dict[tuple[int, int], Number]:
    """Of cells by row and column. What 1,234 means is settled by its column, or else its table."""
    matches = {place: found for place, text in texts.items() if (found := NUMBER.fullmatch(text))}
    coded = {column for (_, column), text in texts.items() if CODE.fullmatch(text)}
    columns: dict[int, list[str]] = defaultdict(list)
    for (_, column), found in matches.items():
        if column not in coded:
            columns[column].append(found["figures"])
    # The first column may number the rows as 1.1 and 1.2, whatever the decimal mark is.
    of_table = _mark_of([figures for column, own in columns.items() if column for figures in own])
    marks = {column: _mark_of(own) or of_table for column, own in columns.items()}
    return {
        place: number
        for place, found in matches.items()
        if place[1] in marks and (number := _number(found, marks[place[1]]))
    }


def _mark_of(figures: Sequence[str]) -> str | None:
    """One misprint, such as 4,56, must not make decimals of a column of thousands."""
    if (mark := decimal_mark_of(figures)) is None:
        return None
    shown = [(bool(decimal_mark_of([one])), len(one.partition(mark)[2])) for one in figures]
    witnesses = [decimals for is_sure, decimals in shown if is_sure]
    return mark if 3 in witnesses or 2 * len(witnesses) >= shown.count((False, 3)) else None


def _number(found: re.Match[str], decimal_mark: str | None) -> Number | None:
    figures = found["figures"]
    digits = re.sub(r"\D", "", figures)
    has_zero_first = figures[:2].isdigit() and len(figures) > 1 and int(figures[0]) == 0
    # With no mark to go by, only a number that needs none is safe.
    if decimal_mark is None and re.search("[.,]", figures):
        return None
    mark = decimal_mark or "."
    if has_zero_first or len(digits) > MOST_DIGITS or not FORMS[mark].fullmatch(figures):
        return None
    whole, _, decimals = figures.partition(mark)
    value = Decimal(digits).scaleb(-len(decimals))
    is_negative = found["sign"] not in ("", "+")
    return Number(
        value.copy_negate() if is_negative else value,
        is_grouped=bool(re.search(r"\D", whole)),
        is_percent=bool(found["percent"]),
        has_plus=found["sign"] == "+",
    )
