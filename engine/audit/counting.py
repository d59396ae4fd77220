"""Counts a reading's errors as the estimates mean them, or with every difference."""

import unicodedata
from enum import StrEnum
from typing import NamedTuple

import regex

from engine.text.alignment import align
from engine.text.letter_forms import HYPHEN, TO_MODERN_FORMS

QUOTES = regex.compile(r"[\"'`´′″\p{Pi}\p{Pf}‚„]+")
DASHES = regex.compile(r"[\p{Pd}−]+")
# Within a word, or where one is broken.
WORD_HYPHEN = regex.compile(rf"(?<=[\p{{L}}\p{{M}}]){HYPHEN}(?:\s*\n\s*|(?=\p{{L}})|\s*$)|\u00ad")
SPACED_MARK = regex.compile(r" ?(\p{P}) ?")
INVISIBLE = regex.compile(r"[\ufeff\p{Bidi_Control}]")


class Rule(StrEnum):
    READING = "reading"
    EXACT = "exact"

    @property
    def description(self) -> str:
        if self == Rule.EXACT:
            return "Every difference is an error, but for the width of spaces."
        return (
            "Capitals, long s, ligatures, the forms of quotes and dashes, hyphens in words, "
            "and spaces beside punctuation are not errors."
        )


class Count(NamedTuple):
    # Those of the truth, as grapheme clusters.
    characters: int
    errors: int


def fold(text: str, rule: Rule = Rule.READING) -> str:
    text = INVISIBLE.sub("", text)
    if rule == Rule.EXACT:
        return " ".join(unicodedata.normalize("NFC", text).split())
    text = unicodedata.normalize("NFKC", QUOTES.sub("'", text).translate(TO_MODERN_FORMS)).lower()
    text = DASHES.sub("-", WORD_HYPHEN.sub("", text.replace("ς", "σ")))
    return SPACED_MARK.sub(r"\1", " ".join(text.split()))


def count_errors(truth: str, output: str, rule: Rule = Rule.READING) -> Count:
    right, read = (regex.findall(r"\X", fold(text, rule)) for text in (truth, output))
    return Count(len(right), align(right, read).errors)
