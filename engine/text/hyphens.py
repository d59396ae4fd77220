"""Makes running text of printed lines, and decides which hyphens at their ends belong to it."""

from collections.abc import Callable, Iterable
from functools import cache, cached_property

import regex

from engine.text.languages import likely_language
from engine.text.letter_forms import HYPHEN
from engine.text.spacing import join_lines

BROKEN_WORD = regex.compile(r"\b(\p{L}++)[-‐\xad]\n(\p{L}+)")
AFTER_HYPHEN = regex.compile(r"(?<=\w-)\n")
ANY_HYPHEN = regex.compile(rf"(?<=[\p{{L}}\p{{M}}]){HYPHEN}\n")
WORD = regex.compile(r"\p{L}+(?:-\p{L}+)*")
# As in "pre- and post-war".
SUSPENDED = regex.compile(r"-\n(?=(?:and|or|und|oder|bzw\.|och|og|eller) \p{L})")
AFTER_DASH = regex.compile(r"(?<=\S[–—])\n")
ADDRESS = regex.compile(r"(?:https?|ftp):|www\.")
# What can only be the rest of an address, and not the start of a sentence.
REST_OF_ADDRESS = regex.compile(r"[\w~%-]*[/_=#?]|[\w-]*\.\w|(?:html?|pdf|php|aspx?)\b")
# Other languages close up their compounds, so two words that make an unknown one are still one.
HYPHENATING_LANGUAGES = ("en", "fr", "pt")
# In a billion words, as a power of ten. Rarer entries are often compounds that lost their hyphen.
LEAST_ZIPF = 2.0


def unbroken(text: str, is_word: Callable[[str], bool] = lambda _: False) -> str:
    """On one line. A hyphen at a line's end stays between two whole words."""

    def mended(found: regex.Match) -> str:
        head, tail = found.groups()
        is_broken = head[-1].islower() and tail[0].islower()
        # Words are looked up last, since the first look-up loads the identifier of languages.
        if is_broken and not (min(len(head), len(tail)) > 2 and is_word(head) and is_word(tail)):
            return head + tail
        return head + tail if is_word(head + tail) else f"{head}-{tail}"

    text = AFTER_HYPHEN.sub("", BROKEN_WORD.sub(mended, text))
    return " ".join(text.replace("\xad", "-").split())


class Spelling:
    """How a page prints a word where it does not break it, or else how its language does."""

    def __init__(self, text: str = "") -> None:
        self._text = text

    def running_text(self, lines: Iterable[str]) -> str:
        text = join_lines(_with_whole_addresses(filter(None, map(str.strip, lines))))
        text = SUSPENDED.sub("- ", ANY_HYPHEN.sub("-\n", AFTER_DASH.sub("", text)))
        return unbroken(BROKEN_WORD.sub(self._as_printed, text), self._is_word)

    def _as_printed(self, broken: regex.Match) -> str:
        head, tail = broken.groups()
        for word in (head + tail, f"{head}-{tail}"):
            if word.casefold() in self._printed:
                return word
        return broken[0]

    @cached_property
    def _printed(self) -> set[str]:
        return set(WORD.findall(self._text.casefold()))

    @cached_property
    def _listed(self) -> frozenset[str]:
        guess = likely_language(self._text) if self._text else None
        return (
            _words_of(guess.code) if guess and guess.code in HYPHENATING_LANGUAGES else frozenset()
        )

    def _is_word(self, word: str) -> bool:
        return word.casefold() in self._listed


def _with_whole_addresses(lines: Iterable[str]) -> list[str]:
    """A web address breaks anywhere, and all its hyphens are its own."""
    whole: list[str] = []
    for line in lines:
        last = whole[-1].rpartition(" ")[2] if whole else ""
        if ADDRESS.search(last) and (last[-1] in "-_=" or REST_OF_ADDRESS.match(line)):
            whole[-1] += line
        else:
            whole.append(line)
    return whole


@cache
def _words_of(language: str) -> frozenset[str]:
    from wordfreq import available_languages, read_cBpack

    # It has a list of words for each hundredth of a Zipf value, from 9 down.
    bands = read_cBpack(available_languages("best")[language])[: round(100 * (9 - LEAST_ZIPF))]
    return frozenset(word for band in bands for word in band)
