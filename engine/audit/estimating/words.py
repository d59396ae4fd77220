"""Cuts a page into words, folded as errors are counted, that remember where they stand."""

import unicodedata
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import chain

import numpy as np
import regex

from engine.audit.counting import DASHES, INVISIBLE, QUOTES
from engine.audit.estimating.hashing import SPACE, WordList, after, before, codes_of, mapped
from engine.audit.estimating.spelling import respelt
from engine.text.layer import Line
from engine.text.letter_forms import HISTORICAL_FORMS

# Stands for spaces during folding, which makes spaces of its own out of loose accents.
SEPARATOR = "\x1f"
FORMS = HISTORICAL_FORMS | {"ß": "ss", "¬": "-", "\u00ad": "-", "…": "..."}
# With the vowel points of Hebrew and Arabic, which word lists leave out.
UNREAD = regex.compile(rf"{INVISIBLE.pattern}|[\u200b\u0640]|(?=\p{{Mn}})[\u0591-\u06ed]")
# After these, the next consonant belongs to the same character.
VIRAMAS = {0x94D, 0x9CD, 0xACD, 0xB4D, 0xC4D, 0xD4D}
DASH, QUOTE, STOP = map(ord, "-'.")


class Kind:
    """Of a character. NumPy compares with plain numbers much faster than with an enum's."""

    SMALL = 1
    CAPITAL = 2
    MARK = 3
    DIGIT = 4
    PUNCTUATION = 5
    SYMBOL = 6
    SPACE = 7
    NEWLINE = 8


@cache
def _kind(code: int) -> int:
    if chr(code) in (SEPARATOR, "\n"):
        return Kind.NEWLINE if chr(code) == "\n" else Kind.SPACE
    category = unicodedata.category(chr(code))
    if category in ("Lu", "Lt"):
        return Kind.CAPITAL
    if chr(code) in "\u200c\u200d":
        return Kind.MARK
    kinds = {"L": Kind.SMALL, "M": Kind.MARK, "N": Kind.DIGIT, "P": Kind.PUNCTUATION}
    return kinds.get(category[0], Kind.SYMBOL)


@cache
def _small(code: int) -> int:
    return SPACE if _kind(code) >= Kind.SPACE else ord(chr(code).casefold()[0])


@cache
def _form(code: int) -> str:
    form = FORMS.get(chr(code), chr(code))
    return UNREAD.sub("", DASHES.sub("-", QUOTES.sub("'", form)))


def _folded(text: str) -> str:
    for character in set(text):
        if (form := _form(ord(character))) != character:
            text = text.replace(character, form)
    return unicodedata.normalize("NFKC", text).replace(" ", "")


def _confidences(line: Line, count: int) -> list[float]:
    given = [
        np.nan if word.confidence is None else word.confidence
        for word in line.words
        for _ in word.text.split()
    ]
    return given if len(given) == count else [np.nan] * count


class Words:
    """A page's tokens: each word or number with the marks beside it, and marks that stand alone.

    A chunk is what stands between two spaces of a line as it was given.
    """

    def __init__(self, lines: Sequence[Line]) -> None:
        chunks = [line.text.split() for line in lines]
        self.chunk_counts = np.array([len(line) for line in chunks])
        codes = codes_of(_folded("".join([SEPARATOR.join(line) + "\n" for line in chunks])))
        kinds = mapped(codes, _kind)
        chunk_of: np.ndarray = np.cumsum(kinds >= Kind.SPACE) - (kinds >= Kind.SPACE)

        follows_letter = before(kinds) <= Kind.MARK
        is_hyphen = follows_letter & ((codes == DASH) | (codes == ord("=")))
        breaks = is_hyphen & (after(kinds) == Kind.NEWLINE) & (before(kinds, -2) <= Kind.CAPITAL)
        breaks[-2:] = False
        is_repeat = (codes == before(codes)) & ((codes == DASH) | (codes == QUOTE))
        kept = ~(breaks | before(breaks) | is_repeat)

        # Each of these has a value for each character.
        self.kinds = kinds[kept]
        self.chunks: np.ndarray = chunk_of[kept]
        self.codes = mapped(codes[kept], _small)
        self.lines = np.repeat(np.arange(len(lines)), self.chunk_counts)[self.chunks]
        self.is_rejoined = before(breaks, 2)[kept]
        is_mark = self.kinds == Kind.PUNCTUATION
        self.is_compared = ~(
            ((self.kinds >= Kind.SPACE) & (before(is_mark) | after(is_mark)))
            | (is_hyphen[kept] & (after(self.kinds) <= Kind.CAPITAL))
        )
        self.is_compared[-1] = False
        self.is_counted = (
            self.is_compared
            & (self.kinds != Kind.MARK)
            & (before(mapped(self.codes, VIRAMAS.__contains__)) == 0)
        )

        self.in_word = self.kinds <= Kind.DIGIT
        self.starts = self._token_starts()
        self.sizes = np.diff(self.starts, append=len(self.codes))
        self.tokens = np.repeat(np.arange(len(self.starts)), self.sizes)
        by_chunk = np.array([*chain.from_iterable(map(_confidences, lines, map(len, chunks)))])
        self.lengths = np.add.reduceat(self.in_word, self.starts, dtype=np.intp)
        # Of letters alone.
        self.is_word = (self.lengths > 0) & (self.total(self.kinds == Kind.DIGIT) == 0)
        self.confidences = np.minimum.reduceat(by_chunk[self.chunks], self.starts)

    def __len__(self) -> int:
        return len(self.starts)

    def _token_starts(self) -> np.ndarray:
        opens_chunk = before(self.kinds) >= Kind.SPACE
        opens_word = self.in_word & ~before(self.in_word)
        words_so_far = np.cumsum(opens_word)
        words_before_chunk = np.maximum.accumulate((words_so_far - opens_word) * opens_chunk)
        return np.flatnonzero(opens_chunk | (opens_word & (words_so_far > words_before_chunk + 1)))

    def total(self, values: np.ndarray) -> np.ndarray:
        """Of each token's characters."""
        return np.add.reduceat(values, self.starts, dtype=np.float32)

    @cached_property
    def is_misshapen(self) -> np.ndarray:
        """Tokens such as "tHe", "w0rd", "a^b" and "an;d"."""
        kinds, is_letter = self.kinds, self.kinds <= Kind.MARK
        is_within = before(is_letter) & (after(kinds) == Kind.SMALL)
        may_be_within = (self.codes == DASH) | (self.codes == QUOTE) | (self.codes == STOP)
        faults = (
            ((kinds == Kind.CAPITAL) & (before(kinds) == Kind.SMALL))
            | ((kinds == Kind.SYMBOL) & (before(is_letter) | after(is_letter)))
            | (is_within & ~may_be_within & (kinds >= Kind.DIGIT) & (kinds < Kind.SPACE))
        )
        return self.total(faults) > 0

    @cached_property
    def respelt(self) -> tuple[np.ndarray, np.ndarray]:
        return respelt(self.bare)

    def forget(self) -> None:
        """Frees the hashes, which take far more room than the page."""
        vars(self).pop("bare", None)

    @cached_property
    def bare(self) -> WordList:
        """The tokens without their marks. That leaves some empty."""
        codes = np.full(1 + self.in_word.sum() + len(self), SPACE, np.intp)
        letters = self.codes[self.in_word]
        codes[1 + np.arange(len(letters)) + self.tokens[self.in_word]] = letters
        return WordList(codes)
