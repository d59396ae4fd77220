"""How often runs of characters, shapes and words were right and wrong in the training books.

They are kept by hash, several to a slot, so the texts cannot be read from them.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from engine.audit.estimating.evidence import nearby
from engine.audit.estimating.hashing import Hashes, after, before, mixed, slots
from engine.audit.estimating.words import Kind, Words

BITS = 22
LETTER_RUNS = (1, 3, 5)
SHAPE_RUNS = (3, 5)
# Stored values are logarithms of counts, in so many steps to one.
STEPS = 6


class Keys(NamedTuple):
    """Slots in the table, a row for each kind of key."""

    by_character: np.ndarray
    by_token: np.ndarray


def keys_of(words: Words) -> Keys:
    shapes = np.where(words.in_word | (words.kinds == Kind.SPACE), words.kinds, words.codes)
    places, runs = np.arange(len(shapes)), []
    for hashes, lengths in ((Hashes(words.codes), LETTER_RUNS), (Hashes(shapes), SHAPE_RUNS)):
        for reach in (length // 2 for length in lengths):
            ends = np.minimum(places + reach + 1, len(places))
            runs.append(hashes.of(np.maximum(places - reach, 0), ends))
    whole = words.bare.whole
    marks = np.add.reduceat(mixed(shapes.astype(np.uint64)) * ~words.in_word, words.starts)
    first_kind = words.kinds[words.starts].astype(np.uint64)
    pairs = mixed(whole) + after(whole)
    tokens = [
        whole,
        words.respelt[1],
        pairs,
        mixed(whole) + marks + after(first_kind),
        mixed(marks + first_kind) + after(first_kind),
    ]
    return Keys(_slots(runs, 0), _slots(tokens, len(runs)))


def _slots(kinds: list[np.ndarray], first_kind: int) -> np.ndarray:
    salts = mixed(np.arange(first_kind, first_kind + len(kinds), dtype=np.uint64))
    return slots(np.array(kinds) + salts[:, None], BITS).astype(np.int32)


class Tally(NamedTuple):
    slots: np.ndarray
    # For each slot, how often it was right and how often wrong.
    counts: np.ndarray


def tally_book(pages: Sequence[tuple[Words, Keys, np.ndarray]]) -> Tally:
    """From each page's errors by character. Roots of counts keep one book from ruling a slot."""
    found, wrong = [], []
    for words, keys, errors in pages:
        is_wrong = words.total(errors) > 0
        in_word = words.total(errors * words.in_word) > 0
        by_token = [
            in_word,
            in_word,
            in_word | after(in_word),
            is_wrong,
            words.total(errors * ~words.in_word) > 0,
        ]
        found += [*keys.by_character, *keys.by_token]
        wrong += [errors > 0] * len(keys.by_character) + by_token
    distinct, places = np.unique(np.concatenate(found), return_inverse=True)
    counts = np.bincount(2 * places + np.concatenate(wrong), minlength=2 * len(distinct))
    counts = counts.reshape(-1, 2).astype(np.float32)
    return Tally(distinct, counts / np.sqrt(counts.sum(axis=1, keepdims=True)))


def stored(counts: np.ndarray) -> np.ndarray:
    return np.rint(STEPS * np.log1p(2 * np.maximum(counts, 0))).astype(np.uint8)


@contextmanager
def without(books: Sequence[Tally], counts: np.ndarray, table: np.ndarray) -> Iterator[None]:
    """Takes these books out of the table for a while, which is quicker than making another."""
    touched = np.concatenate([book.slots for book in books])
    whole_counts, whole_table = counts[touched], table[touched]
    for book in books:
        counts[book.slots] -= book.counts
    table[touched] = stored(counts[touched])
    yield
    counts[touched], table[touched] = whole_counts, whole_table


def recall(table: np.ndarray, words: Words, keys: Keys) -> np.ndarray:
    """A row for each token, from a table of `stored` counts."""
    columns = []
    for right, wrong in _looked_up(table, keys.by_character):
        odds = wrong - right
        columns += [
            np.minimum.reduceat(right, words.starts),
            np.maximum.reduceat(odds, words.starts),
            words.total(odds) / words.sizes,
        ]
    columns.append(np.log1p(words.total(np.exp(odds))))
    by_token = _looked_up(table, keys.by_token)
    for right, wrong in by_token:
        columns += [right, wrong - right]
    (right, wrong), (pair_right, pair_wrong) = by_token[0], by_token[2]
    columns += [before(pair_right), before(pair_wrong - pair_right), before(columns[-1])]
    for share in (right == 0, wrong > right, pair_right > 0):
        columns += [nearby(share), np.full(len(words), share.mean())]
    return np.array(columns, np.float32).T


def _looked_up(table: np.ndarray, at: np.ndarray) -> np.ndarray:
    return table.take(at, axis=0).transpose(0, 2, 1).astype(np.float32, order="C") / STEPS
