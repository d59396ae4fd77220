"""Joins a table's words into phrases: stretches of one line that belong to one cell."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median

import numpy as np

from engine.geometry import Box
from engine.pages.grids.rules import Rules
from engine.pages.grids.words import BULLET, Word, box_around, is_figure, length_of, lines_of

# These stand apart from what they belong to: bullets and currencies before it, and units after.
OPENER = re.compile(rf"{BULLET.pattern}|[$£€¥₹<>≤≥±]")
CLOSER = re.compile(r"[%‰]|\*{1,3}")
THOUSANDS = re.compile(r"[-+−(]?\d{1,3} \d{3}(?:[.,]\d+)?\W?")
# In ems: the least and the most that a gap must be to part two phrases, whatever the spaces are.
NARROWEST_GUTTER, WIDEST_SPACE = 0.55, 1.0


class Phrase:
    def __init__(self, words: Sequence[Word], line: int) -> None:
        self.words, self.line = words, line
        self.x0, self.y0, self.x1, self.y1 = box_around(words) if words[1:] else words[0].box
        self.x = (self.x0 + self.x1) / 2
        self.y = median([word.y for word in words]) if words[1:] else words[0].y
        self.text = " ".join([word.text for word in words])
        self.is_figure = is_figure(self.text)
        self.is_bold = all(word.is_bold for word in words)
        # The first and the last of its columns, once they are known.
        self.first = self.last = 0

    @property
    def columns(self) -> range:
        return range(self.first, self.last + 1)


Line = list[Phrase]


@dataclass(frozen=True)
class Sheet:
    """All that is printed in one table."""

    # From the top down, each from the side at which rows begin.
    lines: list[Line]
    rules: Rules
    em: float

    @property
    def phrases(self) -> list[Phrase]:
        return [phrase for line in self.lines for phrase in line]

    @property
    def box(self) -> Box:
        return Box.around(Box(one.x0, one.y0, one.x1, one.y1) for one in self.phrases)


def level_of(line: Line) -> float:
    return median(phrase.y for phrase in line)


def em_of(words: Sequence[Word]) -> float:
    """The size of the type, by its width: the heights of boxes depend on what made the layer."""
    ems = (
        2 * (word.y1 - word.y0 if word.is_sideways else word.x1 - word.x0) / length_of(word.text)
        for word in [word for word in words if len(word.text) > 1] or words
    )
    height = median(word.y1 - word.y0 for word in words)
    return max(min(max(median(ems), 0.6 * height), 1.8 * height), 0.002)


def sheet_of(words: Sequence[Word], rules: Rules) -> Sheet:
    em = em_of(words)
    lines = lines_of(_with_marks_level(list(_with_turned_lines_whole(words)), em))
    spaces = [
        gap
        for line in lines
        for a, b in pairwise(line)
        if 0.1 * em < (gap := b.x0 - a.x1) < WIDEST_SPACE * em and a.text[-1].isalpha()
    ]
    space = median(spaces) if len(spaces) > 2 else 0.3 * em
    gutter = min(max(1.9 * space, NARROWEST_GUTTER * em), WIDEST_SPACE * em)
    phrased = []
    for index, line in enumerate(lines):
        runs = [[line[0]]]
        for a, b in pairwise(line):
            x0, x1 = a.x1 - 0.15 * em, b.x0 + 0.15 * em
            if _stand_apart(a, b, gutter, em) or rules.upright_between(x0, x1, a.y):
                runs.append([])
            runs[-1].append(b)
        phrased.append([Phrase(run, index) for run in runs])
    return Sheet(phrased, rules, em)


def _with_turned_lines_whole(words: Sequence[Word]) -> Iterator[Word]:
    """A heading that lies on its side is placed as one word."""
    for (_, is_sideways), group in groupby(words, lambda word: (word.line, word.is_sideways)):
        run = list(group)
        if is_sideways:
            text, box = " ".join(word.text for word in run), box_around(run)
            yield Word(text, *box, run[0].line, run[0].start, run[0].turn)
        else:
            yield from run


def _with_marks_level(words: list[Word], em: float) -> list[Word]:
    """OCR's box of a ditto holds only its ink, which is off the middle of its line."""
    is_mark = [word.y1 - word.y0 < 0.45 * em and len(word.text) < 3 for word in words]
    others = [word for word, own in zip(words, is_mark, strict=True) if not own]
    if not others or not any(is_mark):
        return words
    levels = np.array([median(word.y for word in line) for line in lines_of(others)])

    def levelled(word: Word) -> Word:
        level = float(levels[abs(levels - word.y).argmin()])
        is_near = abs(level - word.y) < 0.6 * em
        return word._replace(y0=level - em / 3, y1=level + em / 3) if is_near else word

    return [levelled(word) if own else word for word, own in zip(words, is_mark, strict=True)]


def _stand_apart(a: Word, b: Word, gutter: float, em: float) -> bool:
    gap = b.x0 - a.x1
    if a.leads and gap > 0.5 * em:
        return True
    if OPENER.fullmatch(a.text) and (gap < 2.5 * em or (a.text in "$£€¥₹" and is_figure(b.text))):
        return False
    if gap > gutter:
        return not (CLOSER.fullmatch(b.text) and gap < em and a.text[-1].isdigit())
    # Columns of figures may stand no further apart than words do.
    are_numbers = a.text[-1].isdigit() and b.text.lstrip("$£€¥₹")[:1].isdigit()
    return (
        are_numbers
        and gap > 0.2 * em
        and is_figure(a.text)
        and is_figure(b.text)
        and "/" not in b.text
        and not THOUSANDS.fullmatch(f"{a.text} {b.text}")
    )
