"""Finds, in a line, the stock phrases that `languages/` lists."""

import tomllib
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import regex

LANGUAGES = Path(__file__).with_name("languages")
# The scripts that put no spaces between words. Each of their characters is taken for a word.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
TOKEN = regex.compile(rf"(?V1)[{UNSPACED}©〒]|[[\p{{L}}\p{{M}}\u200c\u200d]--[{UNSPACED}]]+")
ACCENT = regex.compile(r"[\u0300-\u036f\u064b-\u0655\u0640\u200c\u200d]")
ARABIC_FORMS = str.maketrans("ىیک", "ييك")
ARABIC_ARTICLE = regex.compile(r"^ال(?=...)")
ALPHANUMERIC = regex.compile(r"[\p{L}\p{N}]")
AFTER_LABEL = regex.compile(r"[\s.)]*[:：]+[\s-]*|\s*$")
SHORTEST_STEM = 3


class Found(NamedTuple):
    start: int
    end: int


@dataclass(frozen=True)
class Cue:
    """The phrases that all languages list under any of some keys."""

    keys: tuple[str, ...]

    def __or__(self, other: "Cue") -> "Cue":
        return Cue(self.keys + other.keys)

    def all_in(self, text: str) -> list[Found]:
        """From left to right, and the longest first."""
        found = _phrases_in(text)
        if found.keys().isdisjoint(self.keys):
            return []
        places = [place for key in self.keys for place in found.get(key, ())]
        return sorted(places, key=lambda place: (place.start, -place.end))

    def is_in(self, text: str) -> bool:
        return not _phrases_in(text).keys().isdisjoint(self.keys)

    def starts(self, text: str) -> Found | None:
        # Most lines are ruled out by their first word, and the rest of them is never read.
        if _keys_begun(text).isdisjoint(self.keys):
            return None
        places = self.all_in(text)
        return places[0] if places and not ALPHANUMERIC.search(text, 0, places[0].start) else None

    def ends(self, text: str) -> Found | None:
        return next((at for at in self.all_in(text) if not ALPHANUMERIC.search(text, at.end)), None)

    def is_all(self, text: str) -> bool:
        found = self.starts(text)
        return found is not None and not ALPHANUMERIC.search(text, found.end)

    def after_label(self, text: str) -> str | None:
        """What follows in a line such as "Subject: Tides", which may be nothing."""
        found = self.starts(text)
        colon = found and AFTER_LABEL.match(text, found.end)
        return text[colon.end() :] if colon else None


@lru_cache(maxsize=20_000)
def folded(word: str) -> str:
    plain = ACCENT.sub("", unicodedata.normalize("NFKD", word.casefold()))
    return ARABIC_ARTICLE.sub("", plain.translate(ARABIC_FORMS))


@dataclass
class _Node:
    """A place in the tree of phrases: the keys of those that end here, and the words that go on."""

    keys: set[str] = field(default_factory=set)
    # Those of all that pass through here.
    reached: set[str] = field(default_factory=set)
    following: dict[str, "_Node"] = field(default_factory=dict)


@cache
def _tree() -> _Node:
    root = _Node()
    for path in sorted(LANGUAGES.glob("*.toml")):
        for key, listed in tomllib.loads(path.read_text("utf-8")).items():
            for phrase in listed.split(","):
                node = root
                for word in [phrase.strip()] if "*" in phrase else TOKEN.findall(phrase):
                    node = node.following.setdefault(folded(word), _Node())
                    node.reached.add(key)
                node.keys.add(key)
    return root


@lru_cache(maxsize=20_000)
def _begun_by(word: str) -> list[_Node]:
    cuts = range(SHORTEST_STEM, len(word) + 1)
    forms = [word, *(f"{word[:cut]}*" for cut in cuts), *(f"*{word[-cut:]}" for cut in cuts)]
    firsts = _tree().following
    return [firsts[form] for form in forms if form in firsts]


@lru_cache(maxsize=8192)
def _keys_begun(text: str) -> frozenset[str]:
    first = TOKEN.search(text)
    nodes = _begun_by(folded(first[0])) if first else []
    return frozenset().union(*(node.reached for node in nodes))


@lru_cache(maxsize=4096)
def _phrases_in(text: str) -> dict[str, list[Found]]:
    tokens = list(TOKEN.finditer(text))
    words = [folded(token[0]) for token in tokens]
    found = defaultdict(list)
    for first, word in enumerate(words):
        for begun in _begun_by(word):
            node: _Node | None = begun
            last = first
            while node:
                for key in node.keys:
                    found[key].append(Found(tokens[first].start(), tokens[last].end()))
                last += 1
                node = node.following.get(words[last]) if last < len(words) else None
    return dict(found)
