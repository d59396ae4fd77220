"""Measures what a PDF's text layer says in and around a region."""

import re
from collections.abc import Sequence

import numpy as np

from engine.geometry import Box
from engine.text.printed import PrintedLine

# Kinds of line inside a region, matched at the start of the line.
LINE_KINDS = {
    "numbers": re.compile(r"\W{0,3}\d[\d\W]*\w?$"),
    "amounts": re.compile(r"\W{0,3}\d+[.,]\d+\W*$"),
    "leaders": re.compile(r".*(\. ?\. ?\. ?\.|……|___)"),
    "bullets": re.compile(r"[^\w\s(\[]( |$)|\[\w+\]|\(?\w{1,2}[.)]( |$)"),
    "formulae": re.compile(r".*[={};∑∫∈≤≥\N{MINUS SIGN}]"),
    "sections": re.compile(r"[\dA-Z]{1,2}(\.\d{1,2})+\.? +[^\W\d]|(chapter|appendix|part) ", re.I),
    "capitalised": re.compile(r"[A-Z]"),
    "labels": re.compile(r".*:$"),
}
FONT_KINDS = {
    "fixed_width": re.compile(r"mono|courier|consol|tt\d|typewriter", re.I),
    "maths": re.compile(r"math|cmmi|cmsy|cmex", re.I),
}
# Kinds of line that tell what the region next to them is.
HEADINGS = {
    "table_caption": re.compile(r"(tab(le|elle|leau|la|ella|ela|el)?|exhibit)\b\.? ?[\dA-Z]", re.I),
    "figure_caption": re.compile(
        r"(fig(ur[ea])?|abb(ildung)?|chart|listing|algorithm)\b\.? ?\d", re.I
    ),
    "list_heading": re.compile(
        r"(table of )?contents|list of (tables|figures)|index$|references$|bibliography|inhalt",
        re.I,
    ),
}
PAGE_NUMBER = re.compile(r"(?:^|[ .])(?<!\d\.)(\d{1,3})$")
TRAITS = (*LINE_KINDS, *FONT_KINDS, "line_length")
NAMES = (*TRAITS, *HEADINGS, "lines", "rising_numbers", "has_text")
# In fractions of the page.
HEADING_REACH, HEADING_OVERHANG, LAST_COLUMN = 0.06, 0.2, 0.04
# A line is judged by this many characters.
LONGEST_LINE = 200


def measure_wording(lines: Sequence[PrintedLine], boxes: Sequence[Box]) -> np.ndarray:
    """A row for each box, in the order of NAMES."""
    lines = sorted(lines, key=lambda line: line.box.y0 + line.box.y1)
    texts = [line.text.strip()[:LONGEST_LINE] for line in lines]
    x0, y0, x1, y1 = np.array([line.box for line in lines]).T
    x, y = (x0 + x1) / 2, (y0 + y1) / 2
    left, top, right, bottom = np.array(boxes).T[:, :, None]
    inside = (x > left) & (x < right) & (y > top) & (y < bottom)
    counts = inside.sum(axis=1)

    traits = np.zeros((len(lines), len(TRAITS)))
    for index in np.flatnonzero(inside.any(axis=0)):
        traits[index] = _traits(texts[index], lines[index])
    nearness = np.exp(-np.minimum(abs(y - top), abs(y - bottom)) / HEADING_REACH)
    nearness *= (x1 > left - HEADING_OVERHANG) & (x0 < right)
    headings = [
        nearness[:, [bool(heading.match(text)) for text in texts]].max(axis=1, initial=0)
        for heading in HEADINGS.values()
    ]
    rising = [
        _rising_share([texts[index] for index in np.flatnonzero(is_last)])
        for is_last in inside & (x1 > right - LAST_COLUMN)
    ]
    means = inside @ traits / np.maximum(counts, 1)[:, None]
    return np.column_stack([means, *headings, counts, rising, counts > 0])


def _traits(text: str, line: PrintedLine) -> list[float]:
    fonts = " ".join({span.font for span in line.spans})
    return [
        *(bool(kind.match(text)) for kind in LINE_KINDS.values()),
        *(bool(kind.search(fonts)) for kind in FONT_KINDS.values()),
        len(text),
    ]


def _rising_share(texts: list[str]) -> float:
    """Near 1 if these lines end in numbers that never fall, as a contents page's do."""
    steps = np.diff([int(number[1]) for text in texts if (number := PAGE_NUMBER.search(text))])
    if not (steps > 0).any():
        return 0.0
    return max(0, len(steps) - 4 * int(np.sum(steps < 0))) / (len(steps) + 2)
