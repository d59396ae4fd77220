"""How surprising a word's letters are, and what it is without accents or old spelling."""

import unicodedata
from functools import cache

import numpy as np

from engine.audit.estimating.hashing import SPACE, WordList, mapped, slots
from engine.audit.estimating.words import after, before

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


def unaccented(words: WordList) -> WordList:
    codes = mapped(words.codes, _unaccented)
    return WordList(codes[codes > 0])


def skeletons(plain: WordList) -> WordList:
    """Of unaccented words. "Thür" and "Tür" have the same, as have "vnnd" and "und"."""
    codes = mapped(plain.codes, _sound)
    codes = codes[codes > 0]
    is_doubled = (codes == before(codes)) & (codes != SPACE)
    is_silent_e = (codes == ord("e")) & ((after(codes) == SPACE) | (before(codes) == ord("i")))
    return WordList(codes[~(is_doubled | is_silent_e)])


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
        """In nats at each place, for each length of run. A counted word is no evidence for itself."""
        chance, surprises = np.float32(UNSEEN_LETTER), []
        for keys, counts in zip(self._runs(words), self._counts, strict=True):
            runs, contexts = (
                table[at] - are_counted for table, at in zip(counts, keys, strict=True)
            )
            chance = (np.minimum(runs, contexts) + SMOOTHING * chance) / (contexts + SMOOTHING)
            surprises.append(-np.log(chance))
        return surprises

    def _runs(self, words: WordList) -> list[list[np.ndarray]]:
        places, earliest = words.places, words.starts[words.owners] - 1
        starts = [np.maximum(places - length, earliest) for length in range(len(self._bits))]
        return [
            [slots(words.hashes.of(start, end), bits) for end in (places + 1, places)]
            for bits, start in zip(self._bits, starts, strict=True)
        ]
