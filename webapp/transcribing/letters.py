"""Which letters a line may need that a keyboard may lack."""

import unicodedata
from collections import Counter
from functools import lru_cache
from statistics import median_low
from typing import NamedTuple

import regex
from babel import Locale, UnknownLocaleError

from engine.text.bidi import runs_leftwards
from engine.text.languages import models_of, script_of
from engine.text.letter_forms import HISTORICAL_FORMS

LATIN = "LATIN"
# What print has, and today's spelling does not. Scripts are named as Unicode's letters name them.
OF_PRINT = {
    LATIN: ["ſ", "⸗", "ꝛ", "\u0364", "æ", "œ"],
    "CYRILLIC": list("ѣіѳѵ"),
    "GREEK": list("\u0313\u0314\u0301\u0300\u0342\u0345ϗϛ"),
    "ARABIC": list("،؛؟\u200c"),
    "HEBREW": list("־׳״"),
}
OF_INDIAN_PRINT = list("।॥\u200c\u200d")
PUNCTUATION = list("—–„“”‘’«»§†")
# These have thousands of characters, which people type with an input method.
WITHOUT_ALPHABET = frozenset({"CJK", "HAN", "HANGUL", "HIRAGANA", "KATAKANA", "JAPANESE", "KOREAN"})
# In a language's names for countries and months, a rarer letter is a foreign name's.
LEAST_USES = 3
MOST_FROM_TEXT = 20
# More than so many code points from its letters, a script has only its rare extensions.
BLOCK = 128
LETTER = regex.compile(r"[\p{L}--\p{Lm}]", regex.V1)
SPECIAL = regex.compile(r"[[\p{L}\p{M}\p{N}\p{Co}]--\p{ASCII}]", regex.V1)
JOINERS = {"\u200c": "ZWNJ", "\u200d": "ZWJ"}


class Letter(NamedTuple):
    text: str

    @property
    def name(self) -> str:
        return unicodedata.name(self.text, f"U+{ord(self.text):04X}").capitalize()

    @property
    def face(self) -> str:
        """What its button shows."""
        return f"◌{self.text}" if _is_sign(self.text) else JOINERS.get(self.text, self.text)

    @property
    def plain(self) -> str:
        """The ordinary letter of which it is a form."""
        modern = HISTORICAL_FORMS.get(self.text, self.text).casefold()
        return unicodedata.normalize("NFKD", modern)[0]


def letters_for(text: str, language: str) -> list[Letter]:
    """For a line among this text, in Tesseract's languages. A language's keys keep their places."""
    codes = [models_of(code)[0] for code in language.split("+") if code]
    script = _script_in(text, codes)
    letters = list(OF_PRINT.get(script, ()))
    if script not in WITHOUT_ALPHABET:
        own = [one for code in codes for one in _alphabet(code) if _script(one) == script]
        if script == LATIN:
            letters[2:2] = own
        else:
            letters += _of_script(script, own or LETTER.findall(text))
    at_hand = Counter(SPECIAL.findall(unicodedata.normalize("NFC", text)))
    common = (one for one, _ in at_hand.most_common() if _script(one) not in WITHOUT_ALPHABET)
    letters += [one for one in common if one.lower() not in letters][:MOST_FROM_TEXT]
    return [Letter(one) for one in dict.fromkeys(letters + PUNCTUATION)]


def is_right_to_left(text: str, language: str) -> bool:
    """A line that has no letters yet goes by its language."""
    letters = LETTER.findall(text) or _alphabet(models_of(language.partition("+")[0])[0])
    return runs_leftwards("".join(letters))


def language_tag(language: str) -> str:
    """For HTML, by which a browser picks fonts. Empty if it is not known."""
    locale = _locale(models_of(language.partition("+")[0])[0])
    return locale.language if locale else ""


def _script(letter: str) -> str:
    return unicodedata.name(letter, "").replace("-", " ").partition(" ")[0]


def _script_in(text: str, codes: list[str]) -> str:
    if scripts := Counter(map(_script, LETTER.findall(text))):
        return scripts.most_common(1)[0][0]
    return script_of(codes[0]).upper() if codes else LATIN


def _of_script(script: str, known: list[str]) -> list[str]:
    """The known signs, which so get the keys; then its small letters, digits and other signs."""
    known = [one for one in known if _script(one) == script]
    if not known:
        return []
    start = median_low(map(ord, known)) // BLOCK * BLOCK
    block = [chr(point) for point in range(start, start + BLOCK) if _script(chr(point)) == script]
    is_indian = any("VIRAMA" in unicodedata.name(one) for one in block)
    found = {one.lower() for one in (*block, *known) if SPECIAL.match(one)}
    in_order = sorted(found, key=lambda one: (_is_sign(one), one))
    return [*(OF_INDIAN_PRINT if is_indian else ()), *filter(_is_sign, known), *in_order]


def _is_sign(letter: str) -> bool:
    return unicodedata.category(letter).startswith("M")


@lru_cache(maxsize=256)
def _locale(code: str) -> Locale | None:
    try:
        return Locale.parse({"chi": "zh", "grc": "el"}.get(code[:3], code.partition("_")[0]))
    except (ValueError, UnknownLocaleError):
        return None


@lru_cache(maxsize=256)
def _alphabet(code: str) -> tuple[str, ...]:
    """Its letters beyond ASCII, commonest first. Babel has no alphabets, but many words."""
    if not (locale := _locale(code)):
        return ()
    calendar = [*locale.months["format"]["wide"].values(), *locale.days["format"]["wide"].values()]
    names = [*locale.territories.values(), *locale.scripts.values(), *_unit_names(locale)]
    uses = Counter(SPECIAL.findall(" ".join(names + calendar * LEAST_USES).lower()))
    return tuple(
        one for one, count in uses.most_common() if count >= LEAST_USES and not one.isnumeric()
    )


def _unit_names(locale: Locale) -> list[str]:
    return [names.get("long", "") for names in locale.unit_display_names.values()]
