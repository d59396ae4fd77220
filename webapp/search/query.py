"""What someone has typed into a search box."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from typing import Self

from webapp.search.words import (
    JOINT,
    LONGEST_PAIRED,
    SHORTEST_BEGINNING,
    folded_words,
    is_unspaced,
    pairs_in,
    short_pairs,
    whole,
    words_in_order,
)

QUOTED = re.compile('["“”„«»「『]([^"“”„«»」』]*)["“”«»」』]')


@dataclass(frozen=True)
class Term:
    """One word of a search. It holds only letters, marks and digits, so it is never syntax."""

    word: str
    is_exact: bool = False
    # A word with an apostrophe is also found by having all of these.
    halves: tuple["Term", ...] = ()

    @classmethod
    def of(cls, word: str, is_exact: bool) -> Self:
        halves = word.split(JOINT) if JOINT in word else []
        return cls(whole(word), is_exact, tuple(cls(half, is_exact) for half in halves))

    @cached_property
    def is_beginning(self) -> bool:
        return (
            not self.is_exact and len(self.word) >= SHORTEST_BEGINNING and not self.word.isdigit()
        )

    def fits(self, word: str) -> bool:
        return word.startswith(self.word) if self.is_beginning else word == self.word

    def count_in(self, indexed: str) -> float:
        """The word itself counts for more than a longer one that it begins."""
        begun = indexed.count(f" {self.word}")
        exact = begun and indexed.count(f" {self.word} ")
        count = (exact + begun) / 2 if self.is_beginning else exact
        return count or min([half.count_in(indexed) for half in self.halves] or [0])


@dataclass(frozen=True)
class Phrase:
    words: tuple[str, ...]

    @cached_property
    def spellings(self) -> dict[str, str]:
        """By what stands for a joint, in it and in the text alike."""
        return {gap: f" {' '.join(self.words)} ".replace(JOINT, gap) for gap in ("", " ")}

    @property
    def terms(self) -> tuple[Term, ...]:
        """What the index is asked for. A pair stands in for its short words, which are commoner."""
        pairs = (two for two in pairwise(self.words) if short_pairs(two))
        paired = {word for two in pairs for word in two if len(word) <= LONGEST_PAIRED}
        own = [term for term in _terms(self.words, is_exact=True) if term.word not in paired]
        return tuple(dict.fromkeys([*(Term(one, True) for one in short_pairs(self.words)), *own]))

    @property
    def is_one_entry(self) -> bool:
        """Whether the index alone tells where it is."""
        is_short_two = len(self.words) == 2 and len(self.words[1]) <= LONGEST_PAIRED
        return is_short_two and bool(short_pairs(self.words) or pairs_in(self.words))

    def count_in(self, indexed: str) -> int:
        if JOINT not in indexed and self.spellings[""] == self.spellings[" "]:
            return indexed.count(self.spellings[""])
        return max(indexed.replace(JOINT, gap).count(own) for gap, own in self.spellings.items())


@dataclass(frozen=True)
class Query:
    # With the words of the phrases.
    terms: tuple[Term, ...]
    phrases: tuple[Phrase, ...] = ()
    # Those outside the quotes.
    loose: tuple[Term, ...] = ()
    # All its words, which count for more where they stand together.
    together: Phrase | None = None

    @classmethod
    def of(cls, typed: str) -> Self:
        quoted = [words for text in QUOTED.findall(typed) if (words := words_in_order(text))]
        chunks = QUOTED.sub(" ", typed).split()
        loose = [term for chunk in chunks for term in _terms(folded_words(chunk), is_exact=False)]
        loose += (Term.of(words[0], True) for words in quoted if len(words) == 1)
        phrases = [Phrase(tuple(words)) for words in quoted if len(words) > 1]
        exact = [term for phrase in phrases for term in phrase.terms]
        every = tuple(words_in_order(typed))
        return cls(
            tuple(dict.fromkeys(exact + loose)),
            tuple(phrases),
            tuple(dict.fromkeys(loose)),
            Phrase(every) if len(every) > 1 else None,
        )

    def is_met_by(self, indexed: str) -> bool:
        # Counting a phrase's words would take as long as counting the phrase.
        terms = self.loose if self.phrases else self.terms
        return all(one.count_in(indexed) for one in terms) and all(
            one.count_in(indexed) for one in self.phrases
        )


def _terms(words: tuple[str, ...], *, is_exact: bool) -> list[Term]:
    terms: list[Term] = []
    for are_unspaced, run in groupby(words, is_unspaced):
        own = list(run)
        terms += (Term.of(word, is_exact) for word in (are_unspaced and pairs_in(own)) or own)
    return terms
