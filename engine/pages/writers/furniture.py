"""Tells running heads, running feet and page numbers from the text, by the pages nearby."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Generic, NamedTuple, TypeVar

import regex

from engine.pages.notes.rows import Row

Page = TypeVar("Page")

# Left and right pages may have different heads.
REACH = 2
# They stand in so many rows at the head and at the foot, and within this share of the page.
OUTER_ROWS, MARGIN = 3, 0.2
# In the page's height: how far one may move from page to page.
DRIFT = 0.02
# In its width: a number that stands closer before some text is a paragraph's.
HANG = 0.1
PAGE_NUMBER = regex.compile(r"\W*(?:\d{1,4}|[ivxlc]{1,7})\W*")
# What changes from page to page, or by OCR.
UNSTEADY = regex.compile(r"\P{L}+")


class _Held(NamedTuple, Generic[Page]):
    page: Page
    rows: Sequence[Row]
    outer: list[Row]


def without_furniture(
    pages: Iterable[tuple[Page, Sequence[Row]]],
) -> Iterator[tuple[Page, list[Row], list[str]]]:
    """Each page with the rows of its text, and what the others say."""
    window: deque[_Held[Page] | None] = deque([None] * REACH, maxlen=2 * REACH + 1)
    for coming in chain((_Held(page, rows, _outer(rows)) for page, rows in pages), [None] * REACH):
        window.append(coming)
        if len(window) == window.maxlen and (own := window[REACH]):
            near = [row for one in window if one and one is not own for row in one.outer]
            running = [row for row in own.outer if _recurs(row, near)]
            text = [row for row in own.rows if row not in running]
            found = [row for row in own.outer if row in running or _is_page_number(row, text)]
            yield own.page, [r for r in own.rows if r not in found], [row.text for row in found]


def _outer(rows: Sequence[Row]) -> list[Row]:
    down = sorted(rows, key=lambda row: row.box.y0)
    return [
        *(row for row in down[:OUTER_ROWS] if row.box.y1 < MARGIN),
        *(row for row in down[-OUTER_ROWS:] if row.box.y0 > 1 - MARGIN),
    ]


def _is_page_number(row: Row, text: Sequence[Row]) -> bool:
    if not PAGE_NUMBER.fullmatch(row.text):
        return False
    higher = [one for one in text if one.box.y1 <= row.box.y0]
    lower = [one for one in text if one.box.y0 >= row.box.y1]
    level = set(text).difference(higher, lower)
    return not (higher and lower) and not any(0 < one.box.x0 - row.box.x1 < HANG for one in level)


def _recurs(row: Row, near: Sequence[Row]) -> bool:
    words = UNSTEADY.sub("", row.text)
    return bool(words) and any(
        abs(one.box.y0 - row.box.y0) < DRIFT and UNSTEADY.sub("", one.text) == words for one in near
    )
