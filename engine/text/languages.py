"""Tells a text's language, and knows languages by Tesseract's codes for them."""

import re
from functools import cache, lru_cache
from typing import Any, NamedTuple

import regex

# Tesseract's models whose names mean something else in ISO 639, or nothing.
OWN_NAMES = {
    "frk": "German (Fraktur)",
    "equ": "Equations",
    "grc": "Ancient Greek",
    "ell": "Greek",
    "ori": "Odia",
    "pan": "Punjabi",
}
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
# Where Tesseract's code is not that of ISO 639-2/T.
OWN_CODES = {"zh": "chi_sim", "nn": "nor", "ku": "kmr", "tl": "fil", "grc": "grc"}
# A language's models for other type or other directions of writing.
OTHER_MODELS = {
    "deu": ("deu_latf", "frk"),
    "chi_sim": ("chi_tra", "chi_sim_vert", "chi_tra_vert"),
    "jpn": ("jpn_vert",),
    "kor": ("kor_vert",),
    "ita": ("ita_old",),
    "spa": ("spa_old",),
    "srp": ("srp_latn",),
}
# By Tesseract's name for a script, its languages, the commonest first. All others are Latin.
SCRIPTS = {
    "Arabic": "ara fas urd pus snd uig",
    "Armenian": "hye",
    "Bengali": "ben asm",
    "Cyrillic": "rus ukr bul srp bel mkd kaz kir tgk tat mon",
    "Devanagari": "hin mar nep san",
    "Ethiopic": "amh tir",
    "Georgian": "kat",
    "Greek": "ell grc",
    "Gujarati": "guj",
    "Gurmukhi": "pan",
    "Han": "chi_sim jpn",
    "Hebrew": "heb yid",
    "Japanese": "jpn chi_sim",
    "Kannada": "kan",
    "Khmer": "khm",
    "Korean": "kor",
    "Lao": "lao",
    "Malayalam": "mal",
    "Myanmar": "mya",
    "Oriya": "ori",
    "Sinhala": "sin",
    "Tamil": "tam",
    "Telugu": "tel",
    "Thai": "tha",
    "Tibetan": "bod dzo",
}
LATIN = "Latin"
NO_LANGUAGE = "zxx"
WORDS = regex.compile(r"\p{L}[\p{L}\p{M}'’]*")
MOST_CHARACTERS = 4000
LEAST_BYTES = 24
LEAST_CONFIDENCE = 0.5


class Guess(NamedTuple):
    # ISO 639-1, where the language has such a code.
    code: str
    confidence: float
    # How much text it rests on, in bytes of UTF-8: a Chinese character says more than a letter.
    evidence: int

    @property
    def tesseract_code(self) -> str:
        return tesseract_code_of(self.code)


def identify(text: str) -> Guess | None:
    words = " ".join(WORDS.findall(text[:MOST_CHARACTERS].replace("ſ", "s")))
    if (evidence := len(words.encode())) < LEAST_BYTES:
        return None
    # Title pages are set in capitals, of which the identifier has seen few.
    is_shouted = 2 * sum(map(str.isupper, words)) > len(words)
    code, confidence = _identifier().classify(words.lower() if is_shouted else words)
    return None if code == NO_LANGUAGE else Guess(code, confidence, evidence)


def likely_language(text: str) -> Guess | None:
    """Only a guess that is more likely right than wrong."""
    guess = identify(text)
    return guess if guess and guess.confidence >= LEAST_CONFIDENCE else None


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # It takes half a second to load.

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    # Dialects and creoles take votes from the languages that they resemble, and no OCR reads them.
    kept = [code for code in identifier.labels if len(code) == 2 or code in ("grc", NO_LANGUAGE)]
    identifier.set_languages([code for code in kept if code not in ("an", "vo", "wa")])
    return identifier


@cache
def tesseract_code_of(code: str) -> str:
    from iso639 import Lang

    return OWN_CODES.get(code) or Lang(code).pt2t


def iso_codes_of(language: str) -> list[str]:
    """From Tesseract's codes joined by "+" to those of a `Guess`. Unknown ones are left out."""
    from iso639 import Lang, is_language

    own = {tesseract: iso for iso, tesseract in OWN_CODES.items() if iso != "nn"}
    codes = [models_of(code.strip())[0] for code in language.split("+")]
    codes = [own.get(code, code.partition("_")[0]) for code in codes]
    return [Lang(code).pt1 or code for code in codes if is_language(code, ("pt1", "pt2b", "pt3"))]


def models_of(language: str) -> tuple[str, ...]:
    """All the models for the language of this one, the usual first."""
    usual = next((code for code, others in OTHER_MODELS.items() if language in others), language)
    return (usual, *OTHER_MODELS.get(usual, ()))


def script_of(language: str) -> str:
    usual = models_of(language)[0]
    return next((name for name, codes in SCRIPTS.items() if usual in codes.split()), LATIN)


def language_label(language: str) -> str:
    """In English: deu+lat is "German and Latin". What is no code stays as it was written."""
    return " and ".join(_name(code.strip()) for code in language.split("+"))


@lru_cache(maxsize=1024)
def _name(code: str) -> str:
    if code in OWN_NAMES or not re.fullmatch(r"[a-z]{2,3}(_[a-z]+)*", code):
        return OWN_NAMES.get(code, code)
    # Late, because it loads all of ISO 639.
    from iso639 import Lang, is_language

    base, *variants = code.split("_")
    if not is_language(base, ("pt1", "pt2b", "pt3")):
        return code
    # Without the standard's remarks, such as "(1453-)".
    name = Lang(base).name.partition(" (")[0]
    return f"{name} ({', '.join(VARIANTS.get(v, v) for v in variants)})" if variants else name
