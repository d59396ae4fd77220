"""Languages as engines are told them, in Tesseract's codes, and as people read them."""

import re
from collections.abc import Iterable
from functools import lru_cache

from engine.ocr.scripts import LANGUAGES

CODES_BY_NAME = {language.name.casefold(): code for code, language in LANGUAGES.items()}
# Tesseract's models whose names mean something else in ISO 639, or nothing.
OWN_CODES = {"frk": "German (Fraktur)", "equ": "Equations", "grc": "Ancient Greek"}
# What follows a code, as in chi_sim_vert.
VARIANTS = {
    "sim": "simplified",
    "tra": "traditional",
    "vert": "vertical",
    "old": "old",
    "cyrl": "Cyrillic",
    "latn": "Latin",
    "latf": "Fraktur",
    "frak": "Fraktur",
}


def language_codes(language: str) -> list[str]:
    """Both "hin+eng" and "Hindi, English" give hin and eng."""
    words = filter(None, map(str.strip, re.split("[+,;]", language.casefold())))
    return list(dict.fromkeys(CODES_BY_NAME.get(word, word) for word in words))


def language_label(language: str) -> str:
    """In English: deu+lat is "German and Latin". What is no code stays as it was written."""
    return " and ".join(_name(code.strip()) for code in language.split("+"))


def options_label(languages: Iterable[str], set_up: int) -> str:
    """What tells an engine's run from others of its version, given each page's language."""
    labels = {language_label("+".join(language_codes(each))) for each in languages} - {""}
    parts = ["each page’s language"] if len(labels) > 1 else [label[:150] for label in labels]
    return ", ".join([*parts, f"set-up {set_up}"] if set_up > 1 else parts)


@lru_cache(maxsize=1024)
def _name(code: str) -> str:
    if code in LANGUAGES:
        return LANGUAGES[code].name
    if code in OWN_CODES or not re.fullmatch(r"[a-z]{2,3}(_[a-z]+)*", code):
        return OWN_CODES.get(code, code)
    # Late, because it loads all of ISO 639.
    from iso639 import Lang, is_language

    base, *variants = code.split("_")
    if not is_language(base, ("pt1", "pt2b", "pt3")):
        return code
    # Without the standard's remarks, such as "(1453-)".
    name = Lang(base).name.partition(" (")[0]
    return f"{name} ({', '.join(VARIANTS.get(v, v) for v in variants)})" if variants else name
