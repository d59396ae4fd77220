"""Cuts text into tokens, and generalises each into the basic patterns that match it.

Every class of characters is the `regex` module's, here and in the regexes that we show, so the
two cannot disagree. (`re` would cut Hindi words at their vowel signs.)
"""

from enum import StrEnum
from functools import cache
from itertools import groupby
from typing import NamedTuple

import regex

TOKEN = regex.compile(r"\w+|[^\w\s]")
WORD = regex.compile(r"\w")

# A shape spells a word with one of these codes for each character. Any other stands for itself.
CHARACTER_CLASSES = {
    "A": r"\p{Lu}",
    "a": r"\p{Ll}",
    "9": r"\d",
    # Scripts without case. Vowel signs and joiners are part of their spelling.
    "x": r"[\p{Lo}\p{Lm}\p{M}\u200c\u200d]",
}
LETTER_CODES = frozenset("Aax")
# The most elements that one token can match.
LEVELS = 3
# Letters with case are all in Unicode's first two planes.
CASED_BELOW = 0x20000


class Kind(StrEnum):
    START = "start"
    END = "end"
    SYMBOL = "symbol"
    # A word in any case.
    WORD = "word"
    # "Phone" is "Aa": capitals, then small letters, however many.
    LOOSE_SHAPE = "loose"
    # "B52" is "A99".
    EXACT_SHAPE = "exact"


class Element(NamedTuple):
    """A basic pattern. It matches one whole token, or an end of the fragment."""

    kind: Kind
    value: str = ""


START, END = Element(Kind.START), Element(Kind.END)


def elements_of(token: str) -> list[Element]:
    if not WORD.match(token):
        return [Element(Kind.SYMBOL, token)]
    shape = "".join(map(_class_code, token))
    elements = [
        Element(Kind.WORD, "".join(map(fold_case, token))),
        Element(Kind.LOOSE_SHAPE, "".join(code for code, _ in groupby(shape))),
    ]
    # The length of a number or an initial says something; that of a word only multiplies patterns.
    if len(shape) == 1 or not LETTER_CODES.issuperset(shape):
        elements.append(Element(Kind.EXACT_SHAPE, shape))
    return elements


@cache
def fold_case(character: str) -> str:
    """The one character that stands for all those which `(?i)` takes to be the same."""
    cased = _cased_characters()
    if character not in cased:
        return character
    alike = regex.findall(f"(?i){character}", cased)
    return min(alike, key=lambda one: (one != one.upper().lower(), not one.islower(), one))


@cache
def _cased_characters() -> str:
    return "".join(regex.findall(r"\p{Cased}", "".join(map(chr, range(CASED_BELOW)))))


@cache
def _class_code(character: str) -> str:
    codes = (code for code, members in CHARACTER_CLASSES.items() if regex.match(members, character))
    return next(codes, character)
