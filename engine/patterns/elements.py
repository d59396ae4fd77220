"""Cuts text into tokens, and generalises each into the basic patterns that match it.

Every class of characters is the `regex` module's, here and in the regexes that we show, so the
two cannot disagree. (`re` would cut Hindi words at their vowel signs.)
"""

import math
from collections.abc import Collection
from enum import StrEnum
from functools import cache
from itertools import groupby
from typing import NamedTuple

import regex

from engine.patterns.settings import Level, Settings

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
# The shortest and longest word of each rough length. The last has no end.
LENGTH_BANDS = {"1,2": 2, "3,5": 5, "6,9": 9, "10,": math.inf}
# Letters with case are all in Unicode's first two planes.
CASED_BELOW = 0x20000


class Kind(StrEnum):
    START = "start"
    END = "end"
    SYMBOL = "symbol"
    # A word as it is written.
    LITERAL = "literal"
    # A word in any case.
    WORD = "word"
    # "Phone" is "Aa": capitals, then small letters, however many.
    LOOSE_SHAPE = "loose"
    # "B52" is "A99".
    EXACT_SHAPE = "exact"
    # So many letters, of any case or script.
    LETTERS = "letters"
    # Any word whose length is in one of LENGTH_BANDS.
    LENGTH = "length"
    ANY = "any"
    # The rest match no token, but let a pattern carry all that is needed to find it again.
    # It opens a pattern that was mined with separators other than white space.
    SEPARATORS = "separators"
    # It stands between the patterns of a fused feature.
    OR = "or"
    # A team's own regex, which is the whole of its pattern.
    REGEX = "regex"


class Element(NamedTuple):
    """A basic pattern. It matches one whole token, or an end of the fragment."""

    kind: Kind
    value: str = ""


START, END, OR = Element(Kind.START), Element(Kind.END), Element(Kind.OR)
# The level that gives every element of each kind that matches words.
LEVEL_OF = {
    Kind.LITERAL: Level.LITERAL,
    Kind.WORD: Level.WORD,
    Kind.LOOSE_SHAPE: Level.SHAPE,
    Kind.EXACT_SHAPE: Level.EXACT_SHAPE,
    Kind.LETTERS: Level.LETTERS,
    Kind.LENGTH: Level.LENGTH,
    Kind.ANY: Level.ANY,
}


def elements_of(token: str, levels: Collection[str] = Settings.levels) -> list[Element]:
    """The basic patterns that match a token. Of two that always agree, the first is kept."""
    if not WORD.match(token):
        return [Element(Kind.SYMBOL, token)]
    shape = "".join(map(_class_code, token))
    is_letters = LETTER_CODES.issuperset(shape)
    elements = []
    if Level.WORD in levels:
        folded = token.lower() if token.isascii() else "".join(map(fold_case, token))
        elements.append(Element(Kind.WORD, folded))
    if Level.LITERAL in levels:
        elements.append(Element(Kind.LITERAL, token))
    if Level.SHAPE in levels:
        elements.append(Element(Kind.LOOSE_SHAPE, "".join(code for code, _ in groupby(shape))))
    # The length of a number or an initial says something; that of a word only multiplies patterns.
    is_code = len(shape) == 1 or not is_letters
    if Level.EXACT_SHAPE in levels or (is_code and Level.NUMBER_SHAPE in levels):
        elements.append(Element(Kind.EXACT_SHAPE, shape))
    if Level.LETTERS in levels and is_letters:
        elements.append(Element(Kind.LETTERS, str(len(token))))
    if Level.LENGTH in levels:
        band = next(band for band, longest in LENGTH_BANDS.items() if len(token) <= longest)
        elements.append(Element(Kind.LENGTH, band))
    if Level.ANY in levels:
        elements.append(Element(Kind.ANY))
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
