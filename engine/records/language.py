"""Tells a text's language by its script, or by its commonest words."""

import tomllib
from collections import Counter
from pathlib import Path

import regex

from engine.records.suggestion import Value

LANGUAGES = tomllib.loads(Path(__file__).with_name("languages.toml").read_text("utf-8"))
COMMON_WORDS = {code: frozenset(words.split()) for code, words in LANGUAGES["words"].items()}
WORD = regex.compile(r"[\p{L}\p{M}]+")
KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")

MAX_CHARACTERS = 8000
MIN_LETTERS = 30
# A language that is not listed shares a few words with one that is, but not many different ones.
MIN_DIFFERENT_WORDS = 5
MIN_SHARE_OF_WORDS = 0.06
# Of the words that tell the two likeliest languages apart.
MIN_LEAD = 0.75


def find_language(text: str) -> Value | None:
    words = WORD.findall(text[-MAX_CHARACTERS:].lower())
    letters = "".join(words)
    if len(letters) < MIN_LETTERS:
        return None
    return _by_script(regex.sub("[a-z]+", "", letters), len(letters)) or _by_words(Counter(words))


def _by_script(letters: str, total: int) -> Value | None:
    kana = len(KANA.findall(letters))
    for code, script in LANGUAGES["scripts"].items():
        count = len(regex.findall(rf"\p{{{script}}}", letters))
        if script == "Han" and kana > count / 10:
            code, count = "ja", count + kana
        if count > total / 2:
            return Value(code, round(count / total, 3))
    return None


def _by_words(counts: Counter[str]) -> Value | None:
    def uses(words: frozenset[str]) -> int:
        return sum(counts[word] for word in words)

    code, rival = sorted(COMMON_WORDS, key=lambda one: -uses(COMMON_WORDS[one]))[:2]
    own, others = COMMON_WORDS[code], COMMON_WORDS[rival]
    lead = uses(own - others) / (uses(own ^ others) + 1)
    if (
        len(own & counts.keys()) < MIN_DIFFERENT_WORDS
        or uses(own) < MIN_SHARE_OF_WORDS * counts.total()
        or lead < MIN_LEAD
    ):
        return None
    return Value(code, round(lead, 3))
