"""What a word is. Both databases are given the same folded words, so they find the same things.

A change here needs a migration that calls `indexing.fill`.
"""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import regex

# The rest of a longer word is ignored, in a document and in a search alike.
LONGEST = 40
# So many words begin with fewer letters that these stand only for themselves.
SHORTEST_BEGINNING = 3
SOFT_HYPHEN = "\N{SOFT HYPHEN}"
LINE_BREAKS = [f"{hyphen}\n" for hyphen in f"-\N{HYPHEN}\N{DOUBLE OBLIQUE HYPHEN}¬{SOFT_HYPHEN}"]
# TeX sets these beside their letters.
LOOSE_ACCENTS = "\u00a8\u00b4\u00b8\u02c6\u02c7\u02d8\u02dc"
# Accents, Hebrew and Arabic points, and invisible characters other than the zero-width space.
# The marks of Indian scripts are spelling, and stay.
IGNORED = regex.compile(
    r"(?V1)[\u0300-\u036f\u0640\ufe00-\ufe0f[\p{Mn}&&[\u0591-\u06ed]][\p{Cf}--\u200b]]"
)
# Letters that Unicode does not take apart.
PLAIN = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "\u0131": "i"})
NO_LOOSE_ACCENTS = str.maketrans("", "", LOOSE_ACCENTS)
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\u3099\u309a\u30fc]"
RUN = regex.compile(rf"(?V1)(\d+)|([{UNSPACED}--\d--\p{{P}}]+)|([[\p{{L}}\p{{M}}]--{UNSPACED}]+)")


@dataclass(frozen=True)
class Term:
    """One word of a search. It holds only letters, marks and digits, so it is never syntax."""

    word: str

    @property
    def is_beginning(self) -> bool:
        return len(self.word) >= SHORTEST_BEGINNING and not self.word.isdigit()

    def is_among(self, words: Iterable[str]) -> bool:
        if self.is_beginning:
            return any(word.startswith(self.word) for word in words)
        return self.word in words


def terms_of(query: str) -> list[Term]:
    return [Term(word) for word in dict.fromkeys(words_in_order(query))]


def words_in_order(text: str) -> list[str]:
    return list(_words(text, lone_characters=False))


def unbroken(text: str) -> str:
    """With a soft hyphen wherever a word runs over the end of a line."""
    for line_break in LINE_BREAKS:
        text = text.replace(line_break, SOFT_HYPHEN)
    return text


def words_of(text: str) -> list[str]:
    """A broken word counts both whole and in halves, since its hyphen may be its own."""
    if SOFT_HYPHEN in text:
        text = f"{text} {text.replace(SOFT_HYPHEN, ' ')}"
    return list(_words(text, lone_characters=True))


def words_of_file_name(name: str) -> list[str]:
    """With each word's endings, so that “report” finds annualreport.pdf."""
    words = words_of(name)
    return words + [
        word[start:]
        for word in words
        if not word.isdigit()
        for start in range(1, len(word) - SHORTEST_BEGINNING + 1)
    ]


def _words(text: str, *, lone_characters: bool) -> Iterator[str]:
    for number, unspaced, word in RUN.findall(_folded(text)):
        if number:
            yield _plain_number(number[:LONGEST])
        elif word:
            yield word[:LONGEST]
        else:
            # Where no spaces part the words, each two neighbouring characters stand for one.
            yield from (unspaced[start : start + 2] for start in range(len(unspaced) - 1))
            if lone_characters or len(unspaced) == 1:
                yield from unspaced


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    apart = unicodedata.normalize("NFKD", text.translate(NO_LOOSE_ACCENTS))
    return IGNORED.sub("", apart.casefold()).translate(PLAIN)


@lru_cache(maxsize=4096)
def _plain_number(digits: str) -> str:
    """In ASCII and without leading zeros, so that 12 finds scan_0012."""
    # The regex package may know digits that this Python does not.
    return "".join(str(unicodedata.digit(digit, 0)) for digit in digits).lstrip("0") or "0"
