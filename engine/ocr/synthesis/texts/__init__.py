"""The three kinds of text that a synthetic page is set from."""

import random
from collections.abc import Iterator, Sequence
from importlib.resources import files

from engine.errors import InputError
from engine.ocr.scripts import language_for
from engine.ocr.synthesis.texts.cleaning import CleanText, clean_text
from engine.ocr.synthesis.texts.inventories import basic_characters, syllables_and_conjuncts
from engine.ocr.text import normalise

__all__ = ["KINDS", "CleanText", "built_in_paragraphs", "clean_text", "paragraphs_for"]

KINDS = ("characters", "syllables", "paragraphs")


def paragraphs_for(
    language_code: str, kind: str, rng: random.Random, own: Sequence[str] = ()
) -> Iterator[str]:
    """Characters and syllables come once each, in the alphabet's order. Paragraphs never end.

    They are drawn from `own`, which `clean_text` gave, or else from the built-in text.
    """
    language = language_for(language_code)
    if kind == "characters":
        return map(" ".join, basic_characters(language))
    if kind == "syllables":
        return map(" ".join, syllables_and_conjuncts(language))
    if kind == "paragraphs":
        return _drawn(own or built_in_paragraphs(language_code), rng)
    raise InputError(f"“{kind}” is not a kind of text. Use one of {', '.join(KINDS)}.")


def built_in_paragraphs(language_code: str) -> list[str]:
    file = files(__name__) / f"{language_for(language_code).code}.txt"
    return normalise(file.read_text("utf-8")).splitlines()


def _drawn(paragraphs: Sequence[str], rng: random.Random) -> Iterator[str]:
    """None comes again before all have come, nor twice in a row."""
    last = None
    while True:
        dealt = rng.sample(paragraphs, len(paragraphs))
        if dealt[0] == last:
            dealt.reverse()
        yield from dealt
        last = dealt[-1]
