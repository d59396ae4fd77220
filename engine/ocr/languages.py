"""Languages as engines are told them, in Tesseract's codes, and as people read them."""

import re
from collections.abc import Iterable

from engine.ocr.scripts import LANGUAGES
from engine.text.languages import language_label

CODES_BY_NAME = {language.name.casefold(): code for code, language in LANGUAGES.items()}


def language_codes(language: str) -> list[str]:
    """Both "hin+eng" and "Hindi, English" give hin and eng."""
    words = filter(None, map(str.strip, re.split("[+,;]", language.casefold())))
    return list(dict.fromkeys(CODES_BY_NAME.get(word, word) for word in words))


def options_label(languages: Iterable[str], set_up: int) -> str:
    """What tells an engine's run from others of its version, given each page's language."""
    labels = {language_label("+".join(language_codes(each))) for each in languages} - {""}
    parts = ["each page’s language"] if len(labels) > 1 else [label[:150] for label in labels]
    return ", ".join([*parts, f"set-up {set_up}"] if set_up > 1 else parts)
