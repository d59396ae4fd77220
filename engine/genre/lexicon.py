"""The words that a model knows, and a document as it is seen through them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine.genre.features import Features

# A word that several groups print in lower case is no one's name or private matter.
MIN_GROUPS = 3
MAX_WORDS = 10_000

# Fewer words than this are a stamp or a running head, not the document's text.
MIN_TEXT_WORDS = 20
# A text with a smaller share of known words is garbage or in another language. A lexicon learned
# from a few documents knows little of any text, so it asks for half of what is usual for it.
MIN_KNOWN_SHARE = 0.25


@dataclass(frozen=True)
class Example:
    features: Features
    genre: str
    # The publisher, series or template. Cross-validation keeps a group together.
    group: str
    sha256: str = ""


@dataclass(frozen=True)
class Reading:
    features: Features
    # How often each word of the lexicon occurs.
    counts: NDArray[np.float32]
    # Why the text cannot be used, or "" if it can.
    text_problem: str


class Lexicon:
    def __init__(self, words: Sequence[str], min_known_share: float) -> None:
        self.words = list(words)
        self.min_known_share = min_known_share
        self._places = {word: place for place, word in enumerate(words)}

    @classmethod
    def learn(cls, examples: Sequence[Example]) -> Self:
        printed: defaultdict[str, set[str]] = defaultdict(set)
        for example in examples:
            printed[example.group].update(example.features.words)
        groups = Counter(word for words in printed.values() for word in words)
        common = [w for w, count in groups.items() if count >= MIN_GROUPS and w == w.lower()]
        words = sorted(common, key=lambda word: (-groups[word], word))[:MAX_WORDS]
        known = set(words)
        texts = (example.features.folded_words for example in examples)
        shares = [len(known.intersection(text)) / len(text) for text in texts if text]
        return cls(words, min(MIN_KNOWN_SHARE, median(shares or [0]) / 2))

    def read(self, features: Features) -> Reading:
        words = features.folded_words
        known = words.keys() & self._places.keys()
        counts = np.zeros(len(self.words), np.float32)
        counts[[self._places[word] for word in known]] = [words[word] for word in known]
        return Reading(features, counts, self._text_problem(words, len(known)))

    def _text_problem(self, words: Counter[str], known_count: int) -> str:
        if not words:
            return "No text layer"
        if words.total() < MIN_TEXT_WORDS:
            return "Too little text"
        # Each word counts once, since "de", "la" and "die" turn up in English documents too.
        if known_count < self.min_known_share * len(words):
            return "The text is garbled or in a language that the model does not know"
        return ""
