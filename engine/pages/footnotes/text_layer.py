"""Describes each block by a PDF's text layer: exact sizes of type, and markers that match."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from engine.geometry import Box
from engine.pages.captions import is_labelled
from engine.text.printed import PrintedLine

TEXT_MEASURES = (
    "has_text",
    "text_size",
    "opens_with_marker",
    "opens_with_raised_marker",
    "first_marker_matches",
    "markers_matched",
    "markers_above",
    "answers_call",
    "unmarked_type",
    "unmarked_and_no_smaller",
    "under_caption",
    "states_rights",
)
MARKER = r"\d{1,3}|[*∗⋆†‡§¶]{1,3}"
OPENING = re.compile(rf"\s*\(?({MARKER})(?!\d)")
RAISED = re.compile(rf"{MARKER}|\b[a-z]\b")
SYMBOL = re.compile(r"[*∗⋆†‡]{1,3}")
# A raised marker is set in at most this share of its line's size.
RAISED_SIZE = 0.87
# The logarithm of a ratio of sizes, under which type is smaller than the text's.
SMALLER = -0.03
# A caption's own lines end within this share of the page. Cells are shorter than prose.
CAPTION_DEPTH, PROSE_LETTERS = 0.04, 40
RIGHTS = re.compile(r"©|copyright|rights reserved|creative commons|downloaded from", re.IGNORECASE)


class TypeLine(NamedTuple):
    text: str
    box: Box
    size_pt: float
    # The marker with which it opens, and those that stand later in it.
    opening: str
    opens_raised: bool
    markers: frozenset[str]
    is_caption: bool
    middle: float


def describe_text(lines: Sequence[TypeLine], boxes: np.ndarray) -> np.ndarray:
    """A row of TEXT_MEASURES for each box. Without a text layer they are all 0."""
    values = np.zeros((len(boxes), len(TEXT_MEASURES)))
    if lines:
        x0, y0, x1, y1 = np.array([line.box for line in lines]).T
        middle = (y0 + y1) / 2
        for row, (left, top, right, bottom) in zip(values, boxes, strict=True):
            beside = (x1 > left - 0.04) & (x0 < right)
            within = np.flatnonzero(beside & (middle >= top) & (middle <= bottom))
            above = np.flatnonzero(middle < top)
            if len(within) and len(above):
                level = within[middle[within] < y1[within].min()]
                first = lines[int(min(level, key=x0.__getitem__, default=within[0]))]
                own, higher = ([lines[i] for i in some.tolist()] for some in (within, above))
                row[:] = _compare(first, own, higher)
    return values


# A page's lines are read to rule kinds out, and again to measure its notes.
@lru_cache(maxsize=1024)
def read_line(line: PrintedLine) -> TypeLine:
    spans = [span for span in line.spans if span.text.strip()]
    size_pt = max(spans, key=lambda span: (len(span.text.strip()), span.size_pt)).size_pt
    raised = [
        RAISED.findall(span.text)
        if span.size_pt < RAISED_SIZE * size_pt and len(span.text) < 10
        else []
        for span in spans
    ]
    text = line.text.strip()
    plain = OPENING.match(text)
    opening = raised[0][0] if raised[0] else plain[1] if plain else ""
    markers = {marker for found in raised[1:] for marker in found} | set(SYMBOL.findall(text, 3))
    return TypeLine(
        text,
        line.box,
        max(size_pt, 1),
        opening,
        opens_raised=bool(raised[0]),
        markers=frozenset(markers),
        is_caption=is_labelled(text),
        middle=(line.box.y0 + line.box.y1) / 2,
    )


def _compare(first: TypeLine, within: list[TypeLine], above: list[TypeLine]) -> tuple[float, ...]:
    markers = {marker for line in above for marker in line.markers}
    body_pt = usual_size(above)
    size = np.log(usual_size(within) / body_pt)
    is_marked = any(line.opens_raised or line.opening in markers for line in within)
    is_under_caption = _is_under_caption(first, above, body_pt)
    return (
        True,
        size,
        bool(first.opening),
        first.opens_raised,
        first.opening in markers,
        np.log1p(len(markers & {line.opening for line in within})),
        np.log1p(len(markers)),
        first.opening in markers and size < SMALLER and not is_under_caption,
        not is_marked,
        not is_marked and size >= SMALLER,
        is_under_caption,
        not first.opening and bool(RIGHTS.search(first.text)),
    )


def _is_under_caption(first: TypeLine, above: list[TypeLine], size_pt: float) -> bool:
    """With no paragraph in between, so that the block may be a table's or a figure's own notes."""
    left, _, right, _ = first.box
    over = [line for line in above if line.box.x0 < right and line.box.x1 > left]
    captions = [line for line in over if line.is_caption]
    if not captions:
        return False
    caption = max(captions, key=lambda line: line.middle)
    between = (line for line in over if line.middle > caption.middle + CAPTION_DEPTH)
    return sum(len(line.text) > PROSE_LETTERS and line.size_pt >= size_pt for line in between) < 2


def usual_size(lines: Sequence[TypeLine]) -> float:
    characters: dict[float, int] = {}
    for line in lines:
        characters[line.size_pt] = characters.get(line.size_pt, 0) + len(line.text)
    return max(characters, key=characters.__getitem__)
