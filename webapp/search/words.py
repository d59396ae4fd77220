"""What a word is. Both databases are given the same folded words, so they find the same things.

A change here needs a migration that calls `indexing.fill` and `records.shown.index_shown`.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, pairwise

import regex

# The rest of a longer word is ignored, in a document and in a search alike.
LONGEST = 40
# So many words begin with fewer letters that these stand only for themselves.
SHORTEST_BEGINNING = 3
# Words this short are on every page, in most languages, so the index also has what follows them.
LONGEST_PAIRED = 4
# From Thai on lie the scripts without spaces, whose characters are paired anyway.
UNPAIRED = "\u0e00"
# In a folded word, stands where it may be two: at an apostrophe, or at the end of a line.
JOINT = "-"
# Stands between words that do not follow each other.
APART = "."
SOFT_HYPHEN = "\N{SOFT HYPHEN}"
HYPHEN = f"[-\N{HYPHEN}\N{DOUBLE OBLIQUE HYPHEN}¬{SOFT_HYPHEN}]"
LINE_BREAK = re.compile(rf"{HYPHEN}[ \t\r]*\n[ \t]*")
# Ayn, hamza and okina too, which people type as an apostrophe or leave out.
APOSTROPHES = "'’‘ʼʻʾʿ"
# What most often stands before or after a word.
PUNCTUATION = '.,;:!?()"“”'
# These stand beside their letters in text that came from TeX by way of another program.
LOOSE_ACCENTS = "\u00a8\u00b4\u00b8\u02c6\u02c7\u02d8\u02dc\u02dd"
# Accents, Hebrew and Arabic points, and invisible characters other than the zero-width space.
# The marks of Indian scripts are spelling, and stay.
IGNORED = regex.compile(
    r"(?V1)[\u0300-\u036f\u0640\ufe00-\ufe0f[\p{Mn}&&[\u0591-\u06ed]][\p{Cf}--\u200b]]"
)
# Letters that Unicode does not take apart.
PLAIN = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "\u0131": "i"})
PREPARED = str.maketrans(
    dict.fromkeys(APOSTROPHES + SOFT_HYPHEN, "'") | dict.fromkeys(LOOSE_ACCENTS)
)
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\u3099\u309a\u30fc]"
UNSPACED_LETTER = rf"[{UNSPACED}--\d--\p{{P}}]"
LETTERS = rf"[[\p{{L}}\p{{M}}]--{UNSPACED}]+"
RUN = regex.compile(rf"(?V1)(\d+)|({UNSPACED_LETTER}|{LETTERS}(?:'+{LETTERS})*)")
UNSPACED_WORD = regex.compile(rf"(?V1){UNSPACED_LETTER}")
# A line whose broken word does not go on in the next, and the word that may end it overleaf.
BROKEN_AT_FOOT = regex.compile(
    rf"(?<![\p{{L}}\p{{M}}])([\p{{L}}\p{{M}}]++){HYPHEN}[ \t\r]*+(?:$|\n(?![ \t]*+\p{{Ll}}))"
)
REST_AT_HEAD = regex.compile(r"(?:[^\n]*+\n){0,3}?\s*+([\p{Ll}\p{Lo}][\p{L}\p{M}]*+)")


def words_in_order(text: str) -> list[str]:
    """In a script without spaces, each character counts as one."""
    chunks = LINE_BREAK.sub(SOFT_HYPHEN, text).split()
    return list(chain.from_iterable(map(folded_words, chunks)))


def folded_words(chunk: str) -> tuple[str, ...]:
    # Most of a page's words have been seen before.
    return _remembered(chunk) if len(chunk) <= LONGEST else _folded_words(chunk)


def _folded_words(chunk: str) -> tuple[str, ...]:
    if (bare := chunk.strip(PUNCTUATION)).isascii() and bare.isalpha():
        return (bare[:LONGEST].lower(),)
    apart = unicodedata.normalize("NFKD", chunk.translate(PREPARED))
    found = RUN.findall(IGNORED.sub("", apart.casefold()).translate(PLAIN))
    return tuple(
        _plain_number(number[:LONGEST])
        if number
        else JOINT.join([half[:LONGEST] for half in word.split("'") if half])
        for number, word in found
    )


_remembered = lru_cache(maxsize=100_000)(_folded_words)


def _plain_number(digits: str) -> str:
    """In ASCII and without leading zeros, so that 12 finds scan_0012."""
    # The regex package may know digits that this Python does not.
    return "".join(str(unicodedata.digit(digit, 0)) for digit in digits).lstrip("0") or "0"


def whole(word: str) -> str:
    return word.replace(JOINT, "")[:LONGEST]


def is_unspaced(word: str) -> bool:
    return len(word) == 1 and word > "\u0dff" and bool(UNSPACED_WORD.match(word))


def pairs_in(words: Iterable[str]) -> list[str]:
    """Where no spaces part the words, each two neighbouring characters stand for one."""
    return [
        one + other for one, other in pairwise(words) if is_unspaced(one) and is_unspaced(other)
    ]


def short_pairs(words: Iterable[str]) -> list[str]:
    """Each short word with the next as one entry, or with its beginning if that one is long.

    No word has both digits and letters, as these do.
    """
    plain = [word if word.isalpha() and word < UNPAIRED else "" for word in words]
    return [
        f"0{one}{1 if other[LONGEST_PAIRED:] else 0}{other[:LONGEST_PAIRED]}"
        for one, other in pairwise(plain)
        if other and 0 < len(one) <= LONGEST_PAIRED
    ]


def beginnings_of(words: Iterable[str]) -> list[str]:
    """Entries for the shortest, each of which begins too many words to look them all up."""
    starts = dict.fromkeys([word[:SHORTEST_BEGINNING] for word in words])
    return [
        f"1{one}"
        for one in starts
        if len(one) == SHORTEST_BEGINNING and not one.isdigit() and JOINT not in one
    ]


def indexed(text: str, others: Iterable[str] = ()) -> str:
    """Its words in order, for phrases, and then the other words by which it is found."""
    words = words_in_order(text)
    jointed = [word for word in words if JOINT in word]
    further = [*others, *(form for word in jointed for form in (whole(word), *word.split(JOINT)))]
    if any(map(is_unspaced, set(words))):
        further += pairs_in(words)
    tail = "".join(f"{APART} {word} " for word in dict.fromkeys(further))
    line, entries = " ".join(words), beginnings_of(words + further)
    for gap in ("", " ") if jointed else ("",):
        entries += short_pairs(line.replace(JOINT, gap).split())
    return f" {line} {tail}{' '.join(dict.fromkeys(entries))} " if words else ""


def vocabulary_of(indexed_words: str) -> set[str]:
    return {word for word in set(indexed_words.split()) if JOINT not in word} - {APART}


def broken_over_foot(text: str, next_page: str) -> list[tuple[int, int, str]]:
    """The start and end of each half that may go on overleaf, with the folded word."""
    if not (rest := REST_AT_HEAD.match(next_page)):
        return []
    halves = BROKEN_AT_FOOT.finditer(text)
    return [
        (one.start(1), one.end(1), whole("".join(folded_words(one[1] + rest[1])))) for one in halves
    ]


def endings_of(words: Iterable[str]) -> list[str]:
    """So that “report” finds annualreport.pdf."""
    return [
        word[start:]
        for word in map(whole, words)
        if not word.isdigit()
        for start in range(1, len(word) - SHORTEST_BEGINNING + 1)
    ]
