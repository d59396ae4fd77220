"""Hashes any stretches of a text at once, since a page has no time for a loop over its words."""

from collections.abc import Callable
from functools import cached_property, lru_cache

import numpy as np

BASE = 0x9E3779B97F4A7C15
MIXER = np.uint64(0xD6E8FEB86659FD93)
SPACE = ord(" ")
# A table's entry is 16 bits: a value, and above it a check against other keys of that slot.
VALUE_BITS, CHECK_BITS = 6, 10
MOST_VALUE = 2**VALUE_BITS - 1


def codes_of(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32).astype(np.intp)


def mapped(codes: np.ndarray, function: Callable[[int], int]) -> np.ndarray:
    """Calls the function once for each distinct code."""
    counts = np.bincount(codes)
    (present,), table = (counts > 0).nonzero(), np.zeros(len(counts), np.intp)
    table[present] = list(map(function, present.tolist()))
    return table[codes]


def before(values: np.ndarray, by: int = 1) -> np.ndarray:
    """What stands before each value, as if they stood in a ring."""
    return np.concatenate([values[-by:], values[:-by]])


def after(values: np.ndarray) -> np.ndarray:
    return before(values, -1)


def mixed(hashes: np.ndarray) -> np.ndarray:
    """So that adding another hash gives one of the pair."""
    stirred = hashes * MIXER
    return (stirred ^ stirred >> np.uint64(32)) * MIXER


def slots(hashes: np.ndarray, bits: int) -> np.ndarray:
    return (hashes * MIXER >> np.uint64(64 - bits)).view(np.int64)


@lru_cache(maxsize=8)
def _powers(bits: int) -> tuple[np.ndarray, ...]:
    """Of the base, and of its inverse."""
    return tuple(
        np.full(2**bits, base, np.uint64).cumprod() for base in (BASE, pow(BASE, -1, 2**64))
    )


class Hashes:
    """Polynomial hashes of a sequence's slices."""

    def __init__(self, codes: np.ndarray) -> None:
        self._powers, self._inverses = _powers(max(16, len(codes).bit_length()))
        self._sums = np.zeros(len(codes) + 1, np.uint64)
        (codes.astype(np.uint64) * self._powers[: len(codes)]).cumsum(out=self._sums[1:])

    def of(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        return (self._sums.take(ends) - self._sums.take(starts)) * self._inverses.take(starts)

    def joined(self, first: np.ndarray, lengths: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The hashes of slices of these lengths, followed by others."""
        return first + second * self._powers[lengths] * self._inverses[:1]


class WordList:
    """Words as one sequence of codes, with a space before the first and after each."""

    def __init__(self, codes: np.ndarray) -> None:
        self.codes, self.hashes = codes, Hashes(codes)
        (spaces,) = (codes == SPACE).nonzero()
        self.starts, self.ends = spaces[:-1] + 1, spaces[1:]
        self.lengths = self.ends - self.starts
        self.whole = self.hashes.of(self.starts, self.ends)

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def owners(self) -> np.ndarray:
        """The word of each place. A word has a place for each letter, and one for its end."""
        return np.arange(len(self)).repeat(self.lengths + 1)

    @cached_property
    def places(self) -> np.ndarray:
        return np.arange(1, len(self.codes))

    @cached_property
    def halves(self) -> tuple[np.ndarray, np.ndarray]:
        """At each place, its word before it, and from it on."""
        return (
            self.hashes.of(self.starts[self.owners], self.places),
            self.hashes.of(self.places, self.ends[self.owners]),
        )

    @cached_property
    def _after(self) -> np.ndarray:
        ends = self.ends[self.owners]
        return self.hashes.of(np.minimum(self.places + 1, ends), ends)

    @cached_property
    def blanked(self) -> np.ndarray:
        """At each place, its word with a blank for that letter, or for one more at the end."""
        return mixed(self.halves[0]) + self._after

    @cached_property
    def widened(self) -> np.ndarray:
        """At each place, its word with a blank put in."""
        return mixed(self.halves[0]) + self.halves[1]

    @cached_property
    def shortened(self) -> np.ndarray:
        """At each place, its word without that letter."""
        before = self.places - self.starts[self.owners]
        return self.hashes.joined(self.halves[0], before, self._after)

    def letters_only(self, values: np.ndarray) -> np.ndarray:
        return values * (self.codes[1:] != SPACE)

    def most(self, values: np.ndarray) -> np.ndarray:
        """Of each word's places."""
        return np.maximum.reduceat(values, self.starts - 1)

    def total(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self.starts - 1)

    def chosen(self, is_chosen: np.ndarray) -> "WordList":
        return WordList(self.codes[np.append(True, is_chosen.repeat(self.lengths + 1))])


class Table:
    """Small numbers by hash, and 0 for any other. Of a key's several values the highest stays."""

    def __init__(self, hashes: np.ndarray, values: np.ndarray) -> None:
        self._bits = (3 * len(hashes) + 1).bit_length()
        self._entries = np.zeros(2 ** (self._bits + 1), np.uint16)
        order = np.argsort(values.astype(np.uint8), kind="stable")
        places, checks = self._address(hashes[order])
        entries = checks | values[order].astype(np.uint16)
        self._entries[places] = entries
        # A key that loses its place gets the one beside it.
        is_lost = self._entries[places] ^ checks > MOST_VALUE
        self._entries[places[is_lost] + 1] = entries[is_lost]

    def __getitem__(self, hashes: np.ndarray) -> np.ndarray:
        places, checks = self._address(hashes)
        found = np.minimum(
            self._entries.take(places) ^ checks, self._entries.take(places + 1) ^ checks
        )
        return found * (found <= MOST_VALUE)

    def _address(self, hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        address = slots(hashes, self._bits + CHECK_BITS)
        return address >> CHECK_BITS << 1, address.astype(np.uint16) << VALUE_BITS
