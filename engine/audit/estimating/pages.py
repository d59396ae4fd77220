"""Finds the languages of a span's pages, and the lexicons to read them with."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.audit.estimating.lexicons import RARE, UNSPACED, has_lexicon, lexicon_of
from engine.audit.estimating.spelling import LetterModel
from engine.audit.estimating.words import Words
from engine.text.languages import LEAST_CONFIDENCE, Guess, identify

# The identifier's time grows with the text, and it is seldom wiser for more.
SAMPLE_CHARACTERS, SAMPLE_PARTS = 400, 4
# A second language must explain this share of a page's words, and this many.
LEAST_SECOND_SHARE, LEAST_SECOND_WORDS = 0.08, 6
SURE = 0.9
FALLBACK = "en"
# The Zipf value of a word that occurs once in a million.
COMMON = 3
SAME_LANGUAGE_SHARE, FITTING_SHARE, SOME_SHARE = 0.8, 0.6, 0.3
MOST_LEVEL_DROP = 0.4
MOST_MISSHAPEN = 0.15
LEAST_ORDERED_LETTERS = 120


@dataclass(frozen=True)
class Page:
    words: Words
    # In ISO 639-1. Empty if it cannot be told.
    language: str
    # The languages whose lexicons fit the page, the best first.
    lexicons: tuple[str, ...]


def read_pages(span: Sequence[Words], stated: Sequence[str] = ()) -> list[Page]:
    """The fullest pages come first, and lend their language to those that it fits."""
    pages: dict[int, Page] = {}
    found, levels = Counter[str](), dict[str, float]()
    for at in sorted(range(len(span)), key=lambda at: -len(span[at])):
        words, usual = span[at], [code for code, _ in found.most_common(1)]
        if usual and _is_also_in(usual[0], words, levels[usual[0]]):
            pages[at] = Page(words, usual[0], (usual[0],))
        else:
            pages[at] = _read(words, _guess(words.bare.codes), [*stated, *usual])
        if len(span) > 1 and has_lexicon(language := pages[at].language):
            found[language] += 1
            if language not in levels:
                levels[language] = _level(words, language)
    return [pages[at] for at in range(len(span))]


def _is_also_in(language: str, words: Words, level: float) -> bool:
    """Long lists know most words of their neighbours' languages too, but as rare ones."""
    share = _known(words, language).sum() / (_telling(words).sum() + 1)
    return share >= SAME_LANGUAGE_SHARE and _level(words, language) > level - MOST_LEVEL_DROP


def _level(words: Words, language: str) -> float:
    """The mean frequency of the words that are known."""
    zipfs = lexicon_of(language).frequency(words.bare.whole[words.is_word])
    return float(zipfs.sum() / max(1, np.count_nonzero(zipfs)))


def _guess(codes: np.ndarray) -> Guess | None:
    if len(codes) > SAMPLE_CHARACTERS:
        size = SAMPLE_CHARACTERS // SAMPLE_PARTS
        starts = np.linspace(0, len(codes) - size, SAMPLE_PARTS).astype(int)
        codes = codes[(starts[:, None] + np.arange(size)).ravel()]
    return identify(codes.astype("<u4").tobytes().decode("utf-32-le"))


def _known(words: Words, language: str) -> np.ndarray:
    """Words of one or two letters are in every lexicon, so they say nothing."""
    return (lexicon_of(language).frequency(words.bare.whole) >= RARE) & _telling(words)


def _telling(words: Words) -> np.ndarray:
    return words.is_word & (words.bare.lengths > 2)


def _read(words: Words, guess: Guess | None, usual: list[str]) -> Page:
    named = guess.code if guess else ""
    is_sure = guess is not None and guess.confidence >= SURE
    if is_sure and has_lexicon(named) and _best(words, [named, *usual]) == named:
        return Page(words, named, (named, *_second(words, named)))
    if not has_lexicon(named) and (named in UNSPACED or (is_sure and not _is_garbled(words))):
        return Page(words, named, ())
    candidates = [*usual, FALLBACK]
    first = _best(words, candidates)
    # A lexicon takes up to some seconds to load, so a doubtful guess is the last to be tried.
    if not _fits(words, first):
        first = _best(words, [*candidates, named])
    is_likely = guess is not None and guess.confidence >= LEAST_CONFIDENCE
    if _fits(words, first) or (is_likely and has_lexicon(named)):
        return Page(words, first, (first, *_second(words, first)))
    if _is_garbled(words):
        return Page(words, first if first in usual else "", (first,))
    if is_likely and not has_lexicon(named):
        return Page(words, named, ())
    # Poor text has still some words of its language, and a table of numbers needs none.
    has_some = _known(words, first).sum() >= SOME_SHARE * _telling(words).sum()
    return (
        Page(words, first if first in (named, *usual) else "", (first,))
        if has_some
        else Page(words, "", ())
    )


def _best(words: Words, languages: list[str]) -> str:
    """Frequent words count most, since long lists have other languages' words among their rare."""
    listed = list(filter(has_lexicon, dict.fromkeys(languages)))
    if len(listed) == 1:
        return listed[0]
    return max(
        listed,
        key=lambda code: lexicon_of(code).frequency(words.bare.whole) @ _telling(words),
    )


def _fits(words: Words, language: str) -> bool:
    is_common = lexicon_of(language).frequency(words.bare.whole) >= COMMON
    return bool((is_common & _telling(words)).sum() > FITTING_SHARE * _telling(words).sum())


def _is_garbled(words: Words) -> bool:
    """In any language few tokens are misshapen, and a letter says something of the next."""
    if words.is_misshapen.mean() > MOST_MISSHAPEN:
        return True
    if words.lengths @ words.is_word < LEAST_ORDERED_LETTERS:
        return False
    letters = words.bare.chosen(words.is_word)
    alone, in_pairs = LetterModel(letters, 2).surprise(letters, are_counted=True)
    return bool(np.mean(alone - in_pairs) < 0)


def _second(words: Words, first: str) -> list[str]:
    """The language of the words that the first does not know, if they have one."""
    is_left = _telling(words) & ~_known(words, first)
    least = max(LEAST_SECOND_WORDS, LEAST_SECOND_SHARE * _telling(words).sum())
    if is_left.sum() < 2.5 * least:
        return []
    guess = _guess(words.bare.chosen(is_left).codes)
    if not guess or guess.code == first or guess.confidence < SURE or not has_lexicon(guess.code):
        return []
    return [guess.code] if (_known(words, guess.code) & is_left).sum() >= least else []
