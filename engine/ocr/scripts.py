"""The languages that test data can be made for, and the characters that each writes."""

import string
import unicodedata
from dataclasses import dataclass
from functools import cached_property

import regex

from engine.errors import InputError

# Unicode lays the Indian blocks out alike. Each starts with the alphabet; after it come digits,
# and letters that only some languages write.
BLOCK_STARTS = {
    "Devanagari": 0x0900,
    "Bengali": 0x0980,
    "Gurmukhi": 0x0A00,
    "Gujarati": 0x0A80,
    "Odia": 0x0B00,
    "Tamil": 0x0B80,
    "Telugu": 0x0C00,
    "Kannada": 0x0C80,
    "Malayalam": 0x0D00,
}
ALPHABET_LENGTH = 0x50
BLOCK_LENGTH = 0x80
PUNCTUATION = ".,;:?!-()‘’“”"
DANDA_SCRIPTS = ("Devanagari", "Bengali", "Gurmukhi", "Odia")


@dataclass(frozen=True)
class Language:
    """Characters are in NFC, in which a letter with a nukta is two code points."""

    # Tesseract's.
    code: str
    name: str
    script: str
    # What today's spelling leaves out of Unicode's alphabet, and what it adds.
    unused: str = ""
    added: str = ""

    @cached_property
    def consonants(self) -> tuple[str, ...]:
        return self._having(r"\p{InSC=Consonant}")

    @cached_property
    def letters(self) -> tuple[str, ...]:
        """All that can stand alone."""
        return self._having(r"(?!\p{InSC=Avagraha})\p{L}")

    @cached_property
    def vowel_signs(self) -> tuple[str, ...]:
        return self._having(r"\p{InSC=Vowel_Dependent}")

    @cached_property
    def signs(self) -> tuple[str, ...]:
        """All that need a letter. The nukta is left to the letters that take it."""
        return self._having(r"(?!\p{InSC=Nukta})\p{M}")

    @cached_property
    def virama(self) -> str:
        """Empty for Latin."""
        return "".join(self._having(r"\p{InSC=Virama}"))

    @cached_property
    def digits(self) -> tuple[str, ...]:
        """The script's own, then 0 to 9, which print in all these languages uses too."""
        return (*filter(str.isdecimal, self._block), *string.digits)

    @property
    def punctuation(self) -> tuple[str, ...]:
        return tuple("।॥" + PUNCTUATION if self.script in DANDA_SCRIPTS else PUNCTUATION)

    @cached_property
    def conjuncts(self) -> tuple[str, ...]:
        """Every pair of consonants that the script can join."""
        if self.script == "Tamil":
            return ("க்ஷ", "ஸ்ரீ")
        plain = [letter for letter in self.consonants if len(letter) == 1]
        seconds = list("ਰਵਹ") if self.script == "Gurmukhi" else plain
        return tuple(first + self.virama + second for first in plain for second in seconds)

    @property
    def _block(self) -> str:
        start = BLOCK_STARTS.get(self.script)
        return "".join(map(chr, range(start, start + BLOCK_LENGTH))) if start else ""

    def _having(self, pattern: str) -> tuple[str, ...]:
        alphabet = self._block[:ALPHABET_LENGTH] + self.added
        written = (c for c in alphabet if c not in self.unused and regex.match(pattern, c))
        return tuple(unicodedata.normalize("NFC", character) for character in written)


# Letters of Sanskrit, Kashmiri and Sindhi, and those for transcribing Dravidian languages.
_RARE_DEVANAGARI = "\u0900ऄऌऎऒ\u0929ऴ\u093a\u093b\u0944\u0946\u094a\u094e\u094f"

LANGUAGES = {
    language.code: language
    for language in (
        Language(
            "hin",
            "Hindi",
            "Devanagari",
            unused=_RARE_DEVANAGARI + "ऍ\u0931ळ\u0945",
            added="\u0958\u0959\u095a\u095b\u095c\u095d\u095e",
        ),
        Language("mar", "Marathi", "Devanagari", _RARE_DEVANAGARI + "ऍ\u0931", added="ॲ"),
        Language("ben", "Bengali", "Bengali", "\u0980ঌ\u09c4", added="\u09dc\u09dd\u09df"),
        Language("guj", "Gujarati", "Gujarati", "\u0a81ઌ\u0ac4"),
        Language(
            "pan",
            "Punjabi",
            "Gurmukhi",
            unused="\u0a01\u0a03",
            added="\u0a59\u0a5a\u0a5bੜ\u0a5e\u0a70\u0a71",
        ),
        Language("ori", "Odia", "Odia", "ଌଵ\u0b44", added="\u0b5c\u0b5dୟୱ"),
        Language("tam", "Tamil", "Tamil", "\u0b82ஶ"),
        Language("tel", "Telugu", "Telugu", "\u0c00\u0c01\u0c04ఌఴ\u0c44"),
        Language("kan", "Kannada", "Kannada", "\u0c80\u0c81ಌಱ\u0cc4"),
        Language(
            "mal",
            "Malayalam",
            "Malayalam",
            # The sign for au is now written as its right half alone.
            unused="\u0d00\u0d01\u0d04ഌഩഺ\u0d44\u0d4c\u0d4e",
            added="\u0d57ൺൻർൽൾ",
        ),
        Language("eng", "English", "Latin", added=string.ascii_letters),
    )
}


def language_for(code: str) -> Language:
    if code not in LANGUAGES:
        raise InputError(f"“{code}” is not a known language. Use one of {', '.join(LANGUAGES)}.")
    return LANGUAGES[code]
