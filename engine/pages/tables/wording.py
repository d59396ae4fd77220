"""Measures what a PDF's text layer says in and around a region."""

import re
from collections.abc import Sequence

import numpy as np

from engine.geometry import Box
from engine.reading.paged import TextLine

# Each is matched at the start of a line.
LINE_KINDS = {
    "numbers": re.compile(r"[^\w]{0,3}\d[\d\W]*\w?$"),
    "amounts": re.compile(r"[^\w]{0,3}\d+[.,]\d+\W*$"),
    "leaders": re.compile(r".*(\. ?\. ?\. ?\.|……|___)"),
    "bullets": re.compile(r"[^\w\s(\[]( |$)|\[\w+\]|\(?\w{1,2}[.)]( |$)"),
    "formulae": re.compile(r".*[={};∑∫∈≤≥−]"),
    "capitalised": re.compile(r"[A-Z]"),
    "labels": re.compile(r".*:$"),
}
TABLE_CAPTION = re.compile(r"(tab(le|elle|leau|la|ella|ela|el)?|exhibit)\b\.? ?[\dIVXA-Z]", re.I)
FIGURE_CAPTION = re.compile(r"(fig(ure|ura)?|abb(ildung)?|chart|listing|algorithm)\b\.? ?\d", re.I)
LIST_HEADING = re.compile(
    r"(table of )?contents|list of (tables|figures)|index$|references$|bibliography|inhalt", re.I
)
NAMES = (*LINE_KINDS, "lines", "line_length", "table_caption", "figure_caption", "list_heading")
# What each measure is on a page with no text layer.
UNKNOWN = -1.0
# In page heights.
FAR = 0.3
# A line is judged by this many characters.
LONGEST_LINE = 200


def measure_wording(lines: Sequence[TextLine], boxes: Sequence[Box]) -> np.ndarray:
    """A row for each box, in the order of NAMES."""
    if not lines or not boxes:
        return np.full((len(boxes), len(NAMES)), UNKNOWN)
    texts = [line.text.strip()[:LONGEST_LINE] for line in lines]
    x0, y0, x1, y1 = np.array([line.box for line in lines]).T
    left, top, right, bottom = np.array(boxes).T[:, :, None]
    x, y = (x0 + x1) / 2, (y0 + y1) / 2
    inside = (x > left) & (x < right) & (y > top) & (y < bottom)
    counts = inside.sum(axis=1)
    used = np.flatnonzero(inside.any(axis=0))
    traits = np.zeros((len(lines), len(LINE_KINDS) + 1))
    for index in used:
        text = texts[index]
        traits[index] = [*(bool(kind.match(text)) for kind in LINE_KINDS.values()), len(text)]
    means = inside @ traits / np.maximum(counts, 1)[:, None]
    distances = np.where(
        (x1 > left - 0.2) & (x0 < right), np.minimum(abs(y - top), abs(y - bottom)), FAR
    )
    nearest = [
        distances[:, [bool(pattern.match(text)) for text in texts]].min(axis=1, initial=FAR)
        for pattern in (TABLE_CAPTION, FIGURE_CAPTION, LIST_HEADING)
    ]
    return np.column_stack([means[:, :-1], counts, means[:, -1], *nearest])
