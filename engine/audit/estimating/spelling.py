"""How surprising a word's letters are, and what it is without accents or old spelling."""

import unicodedata
from functools import cache

import numpy as np

from engine.audit.estimating.hashing import SPACE, WordList, after, before, mapped, slots

# How many sightings a shorter context's opinion is worth.
SMOOTHING = 4.0
UNSEEN_LETTER = 0.002
STROKED = dict(zip("łøđıħ", "lodih", strict=True))
# Letters that printers and spelling reforms have exchanged for each other.
EXCHANGED = dict(zip("vwjykzdѣѫѧіѳѵ", "uuiicsteъяифи".replace("e", "е"), strict=True))
SILENT = "hъь"


@cache
def _unaccented(code: int) -> int:
    letter = unicodedata.normalize("NFD", chr(code))[0]
    return 0 if "\u0300" <= letter <= "\u036f" else ord(STROKED.get(letter, letter))


@cache
def _sound(code: int) -> int:
    letter = EXCHANGED.get(chr(code), chr(code))
    return 0 if letter in SILENT else ord(letter)


def respelt(words: WordList) -> tuple[np.ndarray, np.ndarray]:
    """The words' hashes without accents, and without what old spelling adds or exchanges too.

    In the second, "Thür" is "Tür", and "vnnd" is "und".
    """
    plain = mapped(words.codes, _unaccented)
    plain = plain[plain > 0]
    codes = mapped(plain, _sound)
    codes = codes[codes > 0]
    previous = before(codes)
    is_doubled = (codes == previous) & (codes != SPACE)
    is_silent_e = (codes == ord("e")) & ((after(codes) == SPACE) | (previous == ord("i")))
    return WordList(plain).whole, WordList(codes[~(is_doubled | is_silent_e)]).whole


class LetterModel:
    """Counts of the runs of letters within some words, each length backed by the shorter."""

    def __init__(self, words: WordList, longest: int) -> None:
        most = min(20, (16 * len(words.codes)).bit_length())
        self._bits = [min(most, 13 + 3 * length) for length in range(longest)]
        self._counts = [
            [np.bincount(keys, minlength=2**bits).astype(np.float32) for keys in pair]
            for bits, pair in zip(self._bits, self._runs(words), strict=True)
        ]

    def surprise(self, words: WordList, *, are_counted: bool = False) -> list[np.ndarray]:
        """In nats at each place, for each length of run. No word is evidence for itself."""
        chance, surprises = np.float32(UNSEEN_LETTER), []
        for keys, counts in zip(self._runs(words), self._counts, strict=True):
            runs, contexts = (
                table.take(at) - are_counted for table, at in zip(counts, keys, strict=True)
            )
            chance = (np.minimum(runs, contexts) + SMOOTHING * chance) / (contexts + SMOOTHING)
            surprises.append(-np.log(chance))
        return surprises

    def _runs(self, words: WordList) -> list[np.ndarray]:
        """For each length, the slots of the run that ends at each place, and of its context."""
        lengths = np.arange(len(self._bits))[:, None]
        starts = np.maximum(words.places - lengths, words.starts[words.owners] - 1)
        hashes = words.hashes.of(starts[:, None], np.array([words.places + 1, words.places]))
        return [slots(pair, bits) for pair, bits in zip(hashes, self._bits, strict=True)]
