"""Describes each block by a PDF's text layer: exact sizes of type, and markers that match."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.text.printed import PrintedLine

TEXT_MEASURES = (
    "has_text",
    "text_size",
    "opens_with_marker",
    "opens_with_raised_marker",
    "first_marker_matches",
    "markers_matched",
    "markers_above",
)
MARKER = r"\d{1,3}|[*∗⋆†‡§¶]{1,3}"
OPENING = re.compile(rf"\s*\(?({MARKER})(?!\d)")
RAISED = re.compile(rf"{MARKER}|\b[a-z]\b")
SYMBOL = re.compile(r"[*∗⋆†‡]{1,3}")
# A raised marker is set in at most this share of its line's size.
RAISED_SIZE = 0.87


@dataclass(frozen=True)
class _Line:
    size_pt: float
    characters: int
    # The marker with which it opens, and those that stand later in it.
    opening: str
    opens_raised: bool
    markers: frozenset[str]


def describe_text(printed: Sequence[PrintedLine], boxes: np.ndarray) -> np.ndarray:
    """A row of TEXT_MEASURES for each box. Without a text layer they are all 0."""
    values = np.zeros((len(boxes), len(TEXT_MEASURES)))
    if printed:
        lines = [_read(line) for line in printed]
        x0, y0, x1, y1 = np.array([line.box for line in printed]).T
        middle = (y0 + y1) / 2
        for row, (left, top, right, bottom) in zip(values, boxes, strict=True):
            beside = (x1 > left - 0.04) & (x0 < right)
            within = np.flatnonzero(beside & (middle >= top) & (middle <= bottom))
            above = np.flatnonzero(middle < top)
            if len(within) and len(above):
                level = within[middle[within] < y1[within].min()]
                first = lines[min(level, key=x0.__getitem__, default=within[0])]
                row[:] = _compare(first, [lines[i] for i in within], [lines[i] for i in above])
    return values


def _read(line: PrintedLine) -> _Line:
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
    return _Line(max(size_pt, 1), len(text), opening, bool(raised[0]), frozenset(markers))


def _compare(first: _Line, within: list[_Line], above: list[_Line]) -> tuple[float, ...]:
    markers = frozenset().union(*(line.markers for line in above))
    return (
        True,
        np.log(_usual_size(within) / _usual_size(above)),
        bool(first.opening),
        first.opens_raised,
        first.opening in markers,
        np.log1p(len(markers & {line.opening for line in within})),
        np.log1p(len(markers)),
    )


def _usual_size(lines: list[_Line]) -> float:
    characters: dict[float, int] = {}
    for line in lines:
        characters[line.size_pt] = characters.get(line.size_pt, 0) + line.characters
    return max(characters, key=characters.__getitem__)
