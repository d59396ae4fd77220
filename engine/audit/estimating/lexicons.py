"""The words of a language, from wordfreq and simplemma, as tables that answer for a whole page."""

from functools import cache, lru_cache
from itertools import chain

import numpy as np

from engine.audit.estimating.hashing import Table, WordList, codes_of
from engine.audit.estimating.spelling import LetterModel, respelt

# Frequencies are Zipf values, the log10 of a word's count in a billion, stored in eighths.
STEPS = 8
# The Zipf value of a word that only a dictionary has.
RARE = 2.0
# Misreadings are looked for of so many words, and as many teach the order of letters.
COMMON_WORDS = 50_000
RESPELT_WORDS = 150_000
LONGEST_RUN = 5
FREQUENCY_CODES = {"no": "nb", "nn": "nb", "hr": "sh", "bs": "sh", "tl": "fil"}
DICTIONARY_CODES = {"no": "nb", "hr": "hbs", "bs": "hbs", "sr": "hbs"}
# Their lists are of words that print does not separate.
UNSPACED = ("zh", "ja", "ko")
# Its dictionary knows too few of the forms in running text, and good pages were rated poor.
INCOMPLETE = ("ml",)


class Lexicon:
    def __init__(self, words: list[str], zipfs: np.ndarray, spread: float) -> None:
        """The commonest words come first, and `spread` says how many of them the language needs."""
        self.spread = spread
        steps = np.rint(zipfs * STEPS).astype(np.uint8)
        self._words = Table(_hashes(words), steps)
        self._respelt = [
            Table(hashes, steps[:RESPELT_WORDS])
            for hashes in respelt(_listed(words[:RESPELT_WORDS]))
        ]
        common = _listed(words[:COMMON_WORDS])
        self._blanked = Table(common.blanked, common.letters_only(steps[common.owners]))
        self.letters = LetterModel(common, LONGEST_RUN)

    def frequency(self, hashes: np.ndarray) -> np.ndarray:
        return self._words[hashes] / np.float32(STEPS)

    def respelt(self, hashes: tuple[np.ndarray, np.ndarray]) -> list[np.ndarray]:
        """The frequency of the commonest word that differs in accents, and in old spelling too."""
        return [table[own] / STEPS for table, own in zip(self._respelt, hashes, strict=True)]

    def nearest(self, words: WordList) -> list[np.ndarray]:
        """That of the commonest word with one letter changed, with one more and with one less."""
        return [
            words.most(words.letters_only(self._blanked[words.blanked])) / STEPS,
            words.most(self._blanked[words.widened]) / STEPS,
            words.most(words.letters_only(self.frequency(words.shortened))),
        ]


def _listed(words: list[str]) -> WordList:
    return WordList(codes_of(" ".join(["", *words, ""])))


def _hashes(words: list[str]) -> np.ndarray:
    """In parts, since hashing takes forty bytes a letter."""
    starts = range(0, len(words), COMMON_WORDS)
    return np.concatenate([_listed(words[at : at + COMMON_WORDS]).whole for at in starts])


@cache
def _sources(language: str) -> tuple[str, str]:
    """The path of its list in wordfreq, and its code in simplemma if that has much to add."""
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES
    from wordfreq import available_languages

    listed, code = FREQUENCY_CODES.get(language, language), DICTIONARY_CODES.get(language, language)
    if language in UNSPACED + INCOMPLETE:
        return "", ""
    is_needed = code in SUPPORTED_LANGUAGES and listed not in available_languages("large")
    return available_languages("best").get(listed, ""), code if is_needed else ""


def has_lexicon(language: str) -> bool:
    return any(_sources(language))


# Each takes about 40 MB.
@lru_cache(maxsize=20)
def lexicon_of(language: str) -> Lexicon:
    """By the language's ISO 639-1 code."""
    from simplemma.strategies import DefaultDictionaryFactory
    from wordfreq import read_cBpack

    path, code = _sources(language)
    # wordfreq has a list of words for each hundredth of a Zipf value, from 9 down.
    bands = read_cBpack(path) if path else []
    words = list(chain.from_iterable(bands))
    zipfs = np.repeat(9 - np.arange(len(bands)) / 100, [len(band) for band in bands])
    spread = 1 - float(np.sum(10 ** (zipfs[:10_000] - 9))) if path else 0.0
    if code:
        forms = DefaultDictionaryFactory(cache_max_size=0).get_dictionary(code)
        more = sorted(" ".join(forms).casefold().split(), key=len)
        # With no counts to go by, short words are taken to be the common ones.
        lengths = np.fromiter(map(len, more), float)
        guessed = np.full(len(more), RARE) if path else np.maximum(RARE, 6 - 0.4 * lengths)
        words, zipfs = words + more, np.r_[zipfs, guessed]
    return Lexicon(words, np.minimum(zipfs, 7.8), spread)
