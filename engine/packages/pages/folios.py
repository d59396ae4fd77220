"""Reads printed page numbers from a package's labels, and from the heads and feet of a text."""

import re
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

from engine.reading.dates import from_roman
from engine.text.layer import Layer, Line

ARABIC, ROMAN, LEAVES = "arabic", "roman", "leaves"
NUMERAL = re.compile(r"(\d{1,4})|((?=[CLXVI])C{0,3}(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3}))")
# Brackets mark a number that is not printed, so a label with them is none.
LABEL = re.compile(
    r"(?i)(?:(?:pp?|pag|page|pagina|página|s|seite|f|fol|bl|blatt)(?:\.\s*|\s+))?"
    r"(?P<first>\w+?)(?:\s*[-–/]\s*(?P<last>\d{1,4})|\s?(?P<side>(?<=[\d\s])[rv]))?\.?"
)
# Whole with its inner marks, so that a date or a section's 2.1 is no number.
WORD = re.compile(r"\w+(?:[.,:/–-]\w+)*")
PAGE_OF = re.compile(r"(?i)(?:\b(?:page|seite|p[aá]gina) ?|(?<!\S)(?=\d+ ?/ ?\d+(?!\S)))(\d+)")
# Page numbers stand in so many lines at the head and at the foot.
OUTER_LINES = 3
# A line of no more words may have its number anywhere.
FEW_WORDS = 4
MOST_CANDIDATES = 40


class Folio(NamedTuple):
    system: str
    # Where leaves are numbered, twice the leaf's number, and one more for its back.
    number: int
    # The further pages that the same picture shows.
    further: int = 0

    def name_after(self, steps: int) -> str:
        number = self.number + steps
        if self.system == LEAVES:
            return f"{number // 2}{'rv'[number % 2]}"
        return _in_roman(number) if self.system == ROMAN else str(number)


def _in_roman(number: int) -> str:
    units = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
    tens = units[number // 10 % 10].translate(str.maketrans("ivx", "xlc"))
    return "c" * (number // 100) + tens + units[number % 10]


def _folio(word: str) -> Folio | None:
    if not (found := NUMERAL.fullmatch(word.upper())):
        return None
    return Folio(ARABIC, int(word)) if found[1] else Folio(ROMAN, from_roman(found[2]))


def folio_of_label(label: str) -> Folio | None:
    """Of "12", "xii", "p. 12", "12v", or "12-13" for two pages in one picture."""
    found = LABEL.fullmatch(label.strip())
    if not (found and (folio := _folio(found["first"]))):
        return None
    if found["side"]:
        return Folio(LEAVES, 2 * folio.number + (found["side"].lower() == "v"))
    if found["last"]:
        return folio._replace(further=1) if int(found["last"]) == folio.number + 1 else None
    return folio


def folios_in_text(layer: Layer) -> tuple[Folio, ...]:
    """Whatever may be the page's number. Only its neighbours can tell which is."""
    found: list[Folio | None] = []
    for line in chain(*_outer_lines(layer)):
        words = WORD.findall(line.text)
        ends = words if len(words) <= FEW_WORDS else [words[0], words[-1]]
        found += map(_folio, (*ends, *PAGE_OF.findall(line.text)))
    return tuple(dict.fromkeys(filter(None, found)))[:MOST_CANDIDATES]


def _outer_lines(layer: Layer) -> tuple[list[Line], list[Line]]:
    """With boxes, also those that stand level with them: a head may be in several pieces."""
    lines = layer.lines
    placed = sorted(((one.box.y0, one.box.y1, one) for one in lines if one.box), key=itemgetter(0))
    if len(placed) < len(lines) or len({one[:2] for one in placed}) <= 2 * OUTER_LINES:
        return lines[:OUTER_LINES], lines[::-1][:OUTER_LINES]
    head_end, foot_start = placed[OUTER_LINES - 1][1], placed[-OUTER_LINES][0]
    return (
        [line for top, _, line in placed if top < head_end],
        [line for _, bottom, line in placed[::-1] if bottom > foot_start],
    )
