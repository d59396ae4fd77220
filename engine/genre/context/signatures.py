"""A document's template in a few hundred bytes, so that any two can be compared at once."""

import math
import zlib
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from engine.genre.features import Features

# The bits of each part.
PARTS = {"names": 2048, "headings": 1024, "wording": 1024, "layout": 1024, "masthead": 1024}
SIGNATURE_BYTES = sum(PARTS.values()) // 8
EDGES = np.cumsum([0, *PARTS.values()])
COMMONEST_WORDS = 150
# A measure is noted at each of these finenesses, so the nearer two are, the more bits they share.
STEPS = (2, 8, 32)


def signature_of(features: Features) -> bytes:
    measures = features.layout | features.appearance
    words = sorted(features.folded_words.items(), key=lambda pair: (-pair[1], pair[0]))
    terms = {
        "names": (word for word in features.words if word[0].isupper() and len(word) > 3),
        "headings": filter(_is_telling, features.prominent_words),
        "wording": [word for word, _ in words if _is_telling(word)][:COMMONEST_WORDS],
        "layout": (
            f"{name} {step} {round(step * math.log(abs(value)))}"
            for name, value in measures.items()
            if value and math.isfinite(value)
            for step in STEPS
        ),
    }
    masthead = np.zeros(PARTS["masthead"], np.bool_)
    if features.grid:
        top = features.grid_cells().ravel()[: len(masthead)]
        masthead[: len(top)] = top
    hashed = (_hashed(found, PARTS[part]) for part, found in terms.items())
    return np.packbits(np.concatenate([*hashed, masthead])).tobytes()


class Signatures:
    """Many, joined end to end."""

    def __init__(self, joined: bytes | bytearray) -> None:
        self._bits = np.frombuffer(joined, np.uint64).reshape(-1, SIGNATURE_BYTES // 8)
        self._shares = _shares(self._bits)

    def resemblance(self, ones: NDArray[np.intp], others: NDArray[np.intp]) -> NDArray[np.float32]:
        """For these pairs of places, the correlation of each part's bits."""
        both = _shares(self._bits[ones] & self._bits[others])
        one, other = self._shares[ones], self._shares[others]
        # The addend keeps two nearly empty parts, as of blank pages, from passing for alike.
        return (both - one * other) / np.sqrt(one * (1 - one) * other * (1 - other) + 1e-4)


def _shares(bits: NDArray[np.uint64]) -> NDArray[np.float32]:
    """Of each part's bits, those that are set."""
    counts = np.add.reduceat(np.bitwise_count(bits), EDGES[:-1] // 64, axis=1, dtype=np.uint16)
    return (counts / np.diff(EDGES)).astype(np.float32)


def _is_telling(word: str) -> bool:
    """Short words are in every text of a language, except in Chinese and Japanese."""
    return len(word) > 3 or word >= "\u3040"


def _hashed(terms: Iterable[str], size: int) -> NDArray[np.bool_]:
    bits = np.zeros(size, np.bool_)
    bits[[zlib.crc32(term.encode(errors="replace")) % size for term in terms]] = True
    return bits
