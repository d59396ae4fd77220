"""Says which script a character belongs to, and what kind of character it is."""

import unicodedata
from functools import cache, lru_cache

import regex

from engine.ocr.units import has_indian_script, is_conjunct

SCRIPTS = (
    *("Latin", "Greek", "Cyrillic", "Arabic", "Hebrew", "Syriac", "Armenian", "Georgian"),
    *("Devanagari", "Bengali", "Gurmukhi", "Gujarati", "Oriya", "Tamil", "Telugu", "Kannada"),
    *("Malayalam", "Sinhala", "Tibetan", "Thai", "Myanmar", "Ethiopic"),
    *("Han", "Hiragana", "Katakana", "Hangul"),
)
MODERN_NAMES = {"Oriya": "Odia"}
CLASS_BY_CATEGORY = {
    "Lu": "Capital letter",
    "Ll": "Small letter",
    "Co": "Private-use character",
    "L": "Other letter",
    "M": "Mark without a letter",
    "N": "Digit",
    "P": "Punctuation",
    "S": "Symbol",
    "Z": "Space",
}
REMEMBERED = 1 << 14


@cache
def _script_pattern() -> regex.Pattern[str]:
    named = "|".join(rf"(?P<{script}>\p{{Script={script}}})" for script in SCRIPTS)
    return regex.compile(rf"{named}|(?P<Other>(?!\p{{Script=Common}})\p{{L}})")


@lru_cache(REMEMBERED)
def script_of(character: str) -> str | None:
    """None for what scripts share: spaces, punctuation and the digits 0 to 9."""
    match = _script_pattern().match(character)
    return MODERN_NAMES.get(match.lastgroup, match.lastgroup) if match else None


@lru_cache(REMEMBERED)
def class_of(character: str) -> str:
    category = unicodedata.category(character[0])
    has_mark = any(unicodedata.combining(c) for c in unicodedata.normalize("NFD", character)[1:])
    if has_indian_script(character[0]):
        if is_conjunct(character):
            return "Conjunct"
        return "Letter with a sign" if len(character) > 1 else "Letter alone"
    if category[0] == "L" and has_mark:
        return "Letter with a diacritic"
    return CLASS_BY_CATEGORY.get(category) or CLASS_BY_CATEGORY.get(category[0], "Other")
