"""Chooses the fonts and the words for each language, and reports what a font cannot print."""

import random
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple

from engine.errors import InputError
from engine.ocr.rendering.wording import counted
from engine.ocr.scripts import LANGUAGES
from engine.ocr.synthesis.fonts import built_in_font, find_font, given_fonts
from engine.ocr.synthesis.recipe import Recipe
from engine.ocr.synthesis.shaping import Shaper
from engine.ocr.synthesis.texts import built_in_paragraphs, paragraphs_for

MAX_QUOTED = 8

# For each language, its paragraphs or the rows of its inventory.
Texts = dict[str, list[str]]


class Passage(NamedTuple):
    """A paragraph, or what is left of it, before it has a font."""

    words: Sequence[str]
    language: str
    # How many paragraphs of its language came before it.
    turn: int


def fonts_by_language(recipe: Recipe, font_files: Sequence[Path]) -> dict[str, list[str]]:
    """Each font serves those of the languages whose script it is made for."""
    fonts = [find_font(name, font_files) for name in recipe.fonts or given_fonts(font_files)]
    if not fonts:
        return {code: [built_in_font(code).name] for code in recipe.languages}
    for font in fonts:
        if set(font.languages).isdisjoint(recipe.languages):
            language = LANGUAGES[recipe.languages[0]]
            raise InputError(
                f"The font {font.name} lacks the letters of {language.name}, such as "
                f"{_described(language.letters[0])}, or the rules that join them. Choose another."
            )
    chosen = {
        code: list(dict.fromkeys(font.name for font in fonts if code in font.languages))
        for code in recipe.languages
    }
    for code, names in chosen.items():
        if not names:
            raise InputError(
                f"None of the chosen fonts has the letters of {LANGUAGES[code].name}. Add one, "
                f"such as {built_in_font(code).name}."
            )
    return chosen


def printable_paragraphs(
    recipe: Recipe, code: str, kind: str, shapers: Sequence[Shaper]
) -> tuple[list[str], list[str]]:
    """All the text of a kind that every font can print, and notes on what was left out."""
    if kind == "paragraphs":
        paragraphs = recipe.own_text.get(code) or built_in_paragraphs(code)
    else:
        paragraphs = list(paragraphs_for(code, kind, random.Random(recipe.seed)))
    words = dict.fromkeys(word for paragraph in paragraphs for word in paragraph.split())
    faults, left_out = [], set[str]()
    for shaper in shapers:
        if found := {word: parts for word in words if (parts := shaper.unprintable(word))}:
            faults.append(_fault(shaper.name, found, f"{LANGUAGES[code].name} {kind}"))
            left_out.update(found)
    kept = [" ".join(word for word in each.split() if word not in left_out) for each in paragraphs]
    if not any(kept):
        raise InputError(" ".join([*faults, "No word is left. Choose another font."]))
    if faults and not recipe.skip_unprintable:
        remedy = "Choose another font, or choose to skip unprintable words."
        raise InputError(" ".join([*faults, remedy]))
    return list(filter(None, kept)), [f"{fault} Such words are left out." for fault in faults]


def passages_from(texts: Texts, kind: str, seed: int, repeat: int) -> Iterator[Passage]:
    """The languages take turns. Paragraphs never end, and a repeated inventory is shuffled."""

    def of_language(code: str) -> Iterator[Passage]:
        rng = random.Random(f"{seed} {code} {repeat}")
        rows: Iterable[str] = texts[code]
        if kind == "paragraphs":
            rows = paragraphs_for(code, kind, rng, texts[code])
        for turn, words in enumerate(map(str.split, rows)):
            yield Passage(rng.sample(words, len(words)) if repeat else words, code, turn)

    return filter(None, chain.from_iterable(zip_longest(*map(of_language, texts))))


def _fault(font_name: str, found: dict[str, list[str]], text_name: str) -> str:
    parts = list(dict.fromkeys(chain.from_iterable(found.values())))
    quoted = ", ".join(map(_described, parts[:MAX_QUOTED]))
    more = f" and {len(parts) - MAX_QUOTED:,} more" if len(parts) > MAX_QUOTED else ""
    return (
        f"The font {font_name} cannot print {quoted}{more}, "
        f"in {counted(len(found), 'word')} of the {text_name}."
    )


def _described(text: str) -> str:
    if len(text) > 1:
        return f"“{text}”"
    code = f"U+{ord(text):04X}"
    return code if unicodedata.category(text).startswith("C") else f"“{text}” ({code})"
