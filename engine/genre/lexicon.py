"""The words that a model knows, and a document as it is seen through them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat
from statistics import median
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from engine.genre.cues import languages
from engine.genre.features import MIN_TEXT_WORDS, Features

Array = NDArray[Any]
# What a view learns: plain arrays, for the model file.
Learned = dict[str, Array]

# A word that several groups print in lower case is no one's name or private matter.
MIN_GROUPS = 3
MAX_WORDS = 6000
MAX_SEQUENCES = 2000

# A text with a smaller share of known words is garbage or in another language. A lexicon learned
# from a few documents knows little of any text, so it asks for half of what is usual for it.
MIN_KNOWN_SHARE = 0.25
# Words are learned only in the languages that this share of the texts are in. The words of a
# rarer one would tell nothing but which genres its few documents happen to have.
MIN_SHARE_OF_TEXTS = 0.2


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
    # How often each word of the lexicon occurs: anywhere, and in the opening or a heading.
    counts: NDArray[np.float32]
    prominent_counts: NDArray[np.float32]
    sequence_counts: NDArray[np.float32]
    # Why the words cannot be used, or "" if they can.
    text_problem: str

    @property
    def is_understood(self) -> bool:
        """By its words, or else by the cues of its language."""
        features = self.features
        has_cues = features.language in languages() and bool(features.layout)
        return has_cues or not self.text_problem


@dataclass(frozen=True)
class Lesson:
    """What one view learns from. Every genre has at least one reading."""

    genres: list[str]
    readings: list[Reading]
    # For each reading, its genre's place in `genres`, and how much it counts.
    truth: Array
    importance: Array

    def by_genre(self) -> list[list[Reading]]:
        places = (np.flatnonzero(self.truth == genre) for genre in range(len(self.genres)))
        return [[self.readings[place] for place in genre] for genre in places]


@dataclass(frozen=True)
class Lexicon:
    words: list[str]
    sequences: list[str]
    min_known_share: float
    # Empty for any.
    languages: list[str]

    @classmethod
    def learn(cls, examples: Sequence[Example]) -> Self:
        counts = Counter(one.features.language for one in examples if one.features.language)
        least = MIN_SHARE_OF_TEXTS * counts.total()
        usual = sorted(code for code, count in counts.items() if count >= least)
        examples = [one for one in examples if _is_among(one.features, usual)]
        printed = _widespread((one.group, one.features.words) for one in examples)
        words = [word for word in printed if word == word.lower()][:MAX_WORDS]
        sequences = _widespread((one.group, one.features.sequences) for one in examples)
        known = set(words)
        texts = (example.features.folded_words for example in examples)
        shares = [len(known.intersection(text)) / len(text) for text in texts if text]
        return cls(
            words,
            sequences[:MAX_SEQUENCES],
            min_known_share=min(MIN_KNOWN_SHARE, median(shares or [0]) / 2),
            languages=usual,
        )

    @cached_property
    def _word_places(self) -> dict[str, int]:
        return {word: place for place, word in enumerate(self.words)}

    @cached_property
    def _sequence_places(self) -> dict[str, int]:
        return {sequence: place for place, sequence in enumerate(self.sequences)}

    def read(self, features: Features) -> Reading:
        counts = _count(features.folded_words, self._word_places)
        return Reading(
            features,
            counts,
            _count(features.prominent_words, self._word_places),
            _count(features.sequences, self._sequence_places),
            self._text_problem(features, int(np.count_nonzero(counts))),
        )

    def _text_problem(self, features: Features, known_count: int) -> str:
        words = features.folded_words
        if not words:
            return features.text_fault or "No words"
        if words.total() < MIN_TEXT_WORDS:
            return "Too little text"
        # Each word counts once, since "de", "la" and "die" turn up in English documents too.
        knows_too_little = known_count < self.min_known_share * len(words)
        # French shares so many words with English that the first test alone can pass it.
        if knows_too_little or not _is_among(features, self.languages):
            return "The text is garbled or in a language that the model does not know"
        return ""


def _is_among(features: Features, codes: Sequence[str]) -> bool:
    return not (features.language and codes) or features.language in codes


def _widespread(documents: Iterable[tuple[str, Iterable[str]]]) -> list[str]:
    """Given each document's group and terms, the terms of enough groups, commonest first."""
    by_group: defaultdict[str, set[str]] = defaultdict(set)
    for group, terms in documents:
        by_group[group].update(terms)
    groups = Counter(chain.from_iterable(by_group.values()))
    common = sorted(term for term, count in groups.items() if count >= MIN_GROUPS)
    return sorted(common, key=groups.__getitem__, reverse=True)


def _count(counts: Mapping[str, int], places: Mapping[str, int]) -> NDArray[np.float32]:
    # Unknown terms all land in a spare last place.
    vector = np.zeros(len(places) + 1, np.float32)
    vector[list(map(places.get, counts, repeat(-1)))] = list(counts.values())
    return vector[:-1]
