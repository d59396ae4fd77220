"""Spoils text as OCR does: look-alike letters, lost marks, and words that split or join."""

from collections.abc import Mapping
from random import Random

import regex

LETTERS = {
    **{"rn": "m", "m": "rn", "cl": "d", "h": "b", "e": "c", "c": "e", "l": "1", "i": "l"},
    **{"n": "u", "u": "n", "t": "f", "a": "o", "O": "0", "S": "5", "I": "l", ",": ".", ".": ""},
    **{"ब": "व", "व": "ब", "घ": "ध", "भ": "म", "म": "भ", "प": "ष", "ं": "", "ी": "ा", "े": "ै"},
}
DIGITS = {"0": "O", "1": "l", "2": "Z", "3": "8", "5": "S", "6": "b", "8": "B", "9": "g"}
SPACES = {" ": "", "r": "r "}
CONFUSIONS = LETTERS | DIGITS | SPACES


def misread(text: str, rate: float, rng: Random, confusions: Mapping[str, str] = CONFUSIONS) -> str:
    """Each thing that could be mistaken is, with the chance `rate`."""
    return regex.sub(
        r"\L<mistakable>",
        lambda found: confusions[found[0]] if rng.random() < rate else found[0],
        text,
        mistakable=list(confusions),
    )
