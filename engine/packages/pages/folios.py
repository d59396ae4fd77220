"""Reads printed page numbers from a package's labels, and from the heads and feet of a text."""

import re
from typing import NamedTuple

from engine.reading.dates import from_roman
from engine.text.layer import Layer

ARABIC, ROMAN, LEAVES = "arabic", "roman", "leaves"
NUMERAL = re.compile(r"(\d{1,4})|((?=[CLXVI])C{0,3}(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3}))")
# Brackets mark a number that is not printed, so a label with them is none.
LABEL = re.compile(
    r"(?i)(?:(?:pp?|pag|page|pagina|página|s|seite|f|fol|bl|blatt)(?:\.\s*|\s+))?"
    r"(?P<first>\w+?)(?:\s*[-–/]\s*(?P<last>\d{1,4})|\s?(?P<side>(?<=[\d\s])[rv]))?\.?"
)
AROUND_A_NUMBER = "[](){}-–—.,|*·•"
# Page numbers stand in so many lines at the head and at the foot.
OUTER_LINES = 3
# A line of no more words may have its number anywhere, as in "Page 3 of 12".
FEW_WORDS = 4


class Folio(NamedTuple):
    system: str
    # Where leaves are numbered, twice the leaf's number, and one more for its back.
    number: int
    # "head", "foot" or "label".
    place: str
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


def _folio(word: str, place: str) -> Folio | None:
    if not (found := NUMERAL.fullmatch(word.upper())):
        return None
    return (
        Folio(ARABIC, int(word), place) if found[1] else Folio(ROMAN, from_roman(found[2]), place)
    )


def folio_of_label(label: str) -> Folio | None:
    """Of "12", "xii", "p. 12", "12v", or "12-13" for two pages in one picture."""
    found = LABEL.fullmatch(label.strip())
    if not (found and (folio := _folio(found["first"], "label"))):
        return None
    if found["side"]:
        return Folio(LEAVES, 2 * folio.number + (found["side"].lower() == "v"), "label")
    if found["last"]:
        return folio._replace(further=1) if int(found["last"]) == folio.number + 1 else None
    return folio


def folios_in_text(layer: Layer) -> tuple[Folio, ...]:
    """Whatever may be the page's number. Only its neighbours can tell which is."""
    lines = layer.lines
    if all(line.box for line in lines):
        lines = sorted(lines, key=lambda line: line.box.y0 + line.box.y1 if line.box else 0)
    found = []
    for place, outer in (("head", lines[:OUTER_LINES]), ("foot", lines[::-1][:OUTER_LINES])):
        for line in outer:
            words = [word for one in line.text.split() if (word := one.strip(AROUND_A_NUMBER))]
            ends = words if len(words) <= FEW_WORDS else [words[0], words[-1]]
            found += [_folio(word, place) for word in ends]
    return tuple(dict.fromkeys(filter(None, found)))
