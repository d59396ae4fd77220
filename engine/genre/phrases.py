"""Finds any of many phrases in a text, in any script.

`engine.records.phrases` cuts and folds words otherwise: it skips numbers, and keeps the nukta.
Each analysis's models were trained on its own way, so to share one is to retrain them.
"""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import compress

import regex

NUMBER, WILDCARD = "0", "*"
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\u30fc]"
TOKEN = regex.compile(rf"(?V1)\d+|§|{UNSPACED}|\*?[[\p{{L}}\p{{M}}]--{UNSPACED}]+\*?")
# Accents, and the points of Arabic. The marks of Indian scripts are spelling, but for the nukta.
IGNORED = regex.compile(r"[\u0300-\u036f\u0640\u064b-\u0655\u093c]")
# The article, with the words that are written onto it.
ARABIC_ARTICLE = regex.compile(r"^[وف]?(?:[بك]?ال|لل)(?=..)")
# Signs that NFKD would turn into letters, as in “nº 4”.
ORDINALS = "ºª"


def tokens(text: str) -> list[str]:
    """In a script without spaces, each character is one."""
    return TOKEN.findall(text.replace(WILDCARD, " "))


@lru_cache(maxsize=100_000)
def _folded(token: str) -> str:
    if token[0].isdigit():
        return NUMBER
    apart = unicodedata.normalize("NFKD", token.strip(ORDINALS).casefold())
    return ARABIC_ARTICLE.sub("", IGNORED.sub("", apart))


@dataclass
class _Node:
    # The phrases that end here, each with its cue.
    ends: list[tuple[str, str]] = field(default_factory=list)
    following: dict[str, "_Node"] = field(default_factory=dict)


class Phrases:
    """Given as pairs of a cue and a phrase."""

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        self._root = _Node()
        self._patterns: set[str] = set()
        for cue, phrase in pairs:
            node = self._root
            for pattern in map(_folded, TOKEN.findall(phrase)):
                node = node.following.setdefault(pattern, _Node())
                self._patterns.add(pattern)
            if all(cue != other for other, _ in node.ends):
                node.ends.append((cue, phrase))
        self._wild_lengths = {len(one) - 1 for one in self._patterns if WILDCARD in one}
        # Most of a text's words have been seen before.
        self._fitting = lru_cache(maxsize=20_000)(self._patterns_of)

    def find(self, words: Sequence[str], *, at_start: bool = False) -> Iterator[tuple[str, str]]:
        """Each occurrence's cue and phrase. Of a cue's phrases that start together, the longest."""
        fitting = [*map(self._fitting, words), ()]
        for start in compress(range(1 if at_start else len(words)), fitting):
            found: dict[str, str] = {}
            nodes, place = [self._root], start
            while nodes := [
                node.following[pattern]
                for node in nodes
                for pattern in fitting[place]
                if pattern in node.following
            ]:
                for node in nodes:
                    found.update(node.ends)
                place += 1
            yield from found.items()

    def _patterns_of(self, token: str) -> tuple[str, ...]:
        word = _folded(token)
        lengths = (length for length in self._wild_lengths if length <= len(word))
        wild = (one for n in lengths for one in (word[:n] + WILDCARD, WILDCARD + word[-n:]))
        return tuple(one for one in (word, *wild) if one in self._patterns)
