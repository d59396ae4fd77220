"""Which characters and conjuncts a text has."""

import re
from functools import cache

import regex

from engine.ocr.units import VIRAMAS

NUKTAS = "\u093c\u09bc\u0a3c\u0abc\u0b3c\u0c3c\u0cbc"


def inventory_of(text: str) -> set[str]:
    """A normalised text's code points, its letters with a nukta, and its conjuncts' stems."""
    found = set(text)
    if not found.isdisjoint(NUKTAS):
        found.update(re.findall(f".[{NUKTAS}]", text))
    if not found.isdisjoint(VIRAMAS):
        found.update(map(stem_of, set(_conjunct_pattern().findall(text))))
    return found


def stem_of(conjunct: str) -> str:
    """Its consonants and the viramas between them, without vowel signs or joiners."""
    kept = (c for c in conjunct if c.isalpha() or c in NUKTAS or c in VIRAMAS)
    return "".join(kept).rstrip(VIRAMAS)


def consonants_of(stem: str) -> list[str]:
    return re.split(f"[{VIRAMAS}]", stem)


@cache
def _conjunct_pattern() -> regex.Pattern[str]:
    consonant = rf"\p{{L}}[{NUKTAS}]?"
    return regex.compile(rf"{consonant}(?:\u200d?[{VIRAMAS}]\u200d?{consonant})+")
