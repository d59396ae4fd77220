"""Places the markers that were read from a scan's pixels in the text that OCR gave for them."""

from collections.abc import Iterable

import numpy as np
import regex

from engine.pages.notes.glyphs import Glyphs, raised_markers
from engine.pages.notes.markers import SCRAP
from engine.pages.notes.rows import Row, Sighting
from engine.reading.paged import Pixels
from engine.text.layer import Layer, Source

# What OCR may have made of a marker, at the start of a word and at its end.
BEFORE_WORD = regex.compile(rf"{SCRAP}{{1,3}}\)?|\p{{L}}(?=\p{{Lu}}\p{{Ll}}|http)|")
AFTER_WORD = regex.compile(rf"(?P<scrap>{SCRAP}{{0,3}})(?P<rest>[.,;:)\]]*)$")
QUOTES = "\"'‘’“”"


def needs_pixels(layer: Layer) -> bool:
    """Whether OCR read it, and said where its words stand."""
    return layer.source != Source.PDF and any(line.words for line in layer.lines)


def sight_markers(rows: Iterable[Row], grey: Pixels, turn: int) -> None:
    """Gives its `sightings` to each row that OCR read. `grey` is the page as it is shown."""
    upright = np.rot90(grey, -turn // 90)
    for row in rows:
        if row.words and not row.size_pt and not row.runs_leftwards:
            placed = (_placed(one, row) for one in raised_markers(upright, row.box))
            row.sightings = list(filter(None, placed))


def _placed(glyphs: Glyphs, row: Row) -> Sighting | None:
    """None within a word, where it is the top of a broken letter."""
    marker, box, likeness = glyphs
    start, word = min(row.words, key=lambda one: max(one[1].x0 - box.x1, box.x0 - one[1].x1))
    text = row.plain[start:].partition(" ")[0]
    before, after = box.x0 - word.x0, word.x1 - box.x1
    if max(abs(before), abs(after)) < row.letter_width and len(text) <= len(marker) + 2:
        own = 0, len(text.rstrip(".,;:") or text)
    elif before < min(after, row.letter_width):
        is_dropped = box.x1 <= word.x0
        own = 0, 0 if is_dropped else _first(BEFORE_WORD, text).end()
    elif box.x0 >= word.x1:
        own = len(text), len(text)
    else:
        found = _first(AFTER_WORD, text)
        if after > (len(found[0]) + 0.7) * row.letter_width:
            return None
        first, last = found.span("scrap")
        # A year or a quotation may end just before it.
        while last - first > len(marker) and (text[first].isdigit() or text[first] in QUOTES):
            first += 1
        if first == last and after < row.letter_width / 3:
            first = last = len(text)
        own = first, last + (found["rest"][:1] == ")" and "(" not in row.plain[: start + last])
    return Sighting(start + own[0], start + min(own[1], len(text)), marker, likeness, box)


def _first(pattern: regex.Pattern, text: str) -> regex.Match:
    found = pattern.search(text)
    assert found, "Both patterns also match nothing."
    return found
