"""Finds the boxes of connected ink from its runs, which are far fewer than its pixels.

The rows are taken in pairs, as strips. Within a strip all ink in neighbouring columns touches, so
a run of inked columns belongs to one mark, and only the runs of different strips need joining.
"""

import numpy as np
from numpy.typing import NDArray

from engine.reading.paged import Pixels

# Rows of pixels end to end, 64 to a uint64 from its lowest bit. A place is the number of a bit.
Bits = np.ndarray


def connected_boxes(ink: Pixels) -> NDArray[np.int32]:
    """The marks' lefts, tops, rights and bottoms, in the order in which the strips meet them."""
    rows = _packed(ink)
    row_words, row_bits = rows.shape[1], 64 * rows.shape[1]
    upper, lower = rows[::2].ravel(), rows[1::2].ravel()
    inked = upper | lower
    changes = inked ^ _moved_right(inked)
    starts, ends = _places(changes).reshape(-1, 2).T

    # The ends that come before a place number its run.
    is_end, contacts = changes & ~inked, _contacts(lower[:-row_words], upper[row_words:])
    above, below = _count_before(is_end, contacts, contacts + row_bits)
    first_run = _lowest_linked(len(starts), above, below)
    (marks,) = (first_run == np.arange(len(starts))).nonzero()

    def furthest(extreme: np.ufunc, values: np.ndarray) -> np.ndarray:
        extreme.at(found := values.copy(), first_run, values)
        return found

    strips = starts // row_bits

    def reaches(row: Bits, strip: np.ndarray) -> np.ndarray:
        """Whether each mark has ink in this row of its first or last strip."""
        (runs,) = (strips == strip[first_run]).nonzero()
        to_start, to_end = _count_before(row, starts[runs], ends[runs])
        has_ink = np.zeros(len(starts), bool)
        has_ink[first_run[runs[to_end > to_start]]] = True
        return has_ink[marks]

    last_strips, offsets = furthest(np.maximum, strips), strips * row_bits
    edges = (
        furthest(np.minimum, starts - offsets)[marks],
        2 * strips[marks] + 1 - reaches(upper, strips),
        furthest(np.maximum, ends - offsets)[marks],
        2 * last_strips[marks] + 1 + reaches(lower, last_strips),
    )
    return np.array(edges, np.int32)


def _lowest_linked(count: int, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """For each node, the lowest of its group. Each link joins a `low` node to a `high` one."""
    lowest = np.arange(count)
    while len(low):
        np.minimum.at(lowest, high, low)
        while ((further := lowest[lowest]) != lowest).any():
            lowest = further[further]
        one, other = lowest[low], lowest[high]
        (apart,) = (one != other).nonzero()
        one, other = one[apart], other[apart]
        low, high = np.minimum(one, other), np.maximum(one, other)
    return lowest


def _packed(ink: Pixels) -> Bits:
    """An even number of rows, each ending in paper so that no run goes on in the next."""
    height, width = ink.shape
    rows = np.zeros((height + height % 2, 8 * (width // 64 + 1)), np.uint8)
    rows[:height, : (width + 7) // 8] = np.packbits(ink, axis=1, bitorder="little")
    return rows.view("<u8")


def _moved_right(bits: Bits) -> Bits:
    moved = bits << 1
    moved[1:] |= bits[:-1] >> 63
    return moved


def _contacts(above: Bits, below: Bits) -> np.ndarray:
    """The places where a run of one row starts while the other has ink there or just before."""
    after_above, after_below = _moved_right(above), _moved_right(below)
    return _places(
        above & ~after_above & (below | after_below) | below & ~after_below & (above | after_above)
    )


def _places(bits: Bits) -> np.ndarray:
    """Of the set bits. Only the bytes that have any are unpacked."""
    octets = bits.astype("<u8", copy=False).view(np.uint8)
    (used,) = (octets != 0).nonzero()
    (found,) = np.unpackbits(octets[used], bitorder="little").view(bool).nonzero()
    return (8 * used)[found >> 3] + (found & 7)


def _count_before(bits: Bits, *places: np.ndarray) -> list[np.ndarray]:
    """How many bits are set before each place."""
    totals = np.bitwise_count(bits).astype(np.intp).cumsum()

    def count(places: np.ndarray) -> np.ndarray:
        words = places >> 6
        return totals[words] - np.bitwise_count(bits[words] >> (places & 63).view(np.uint64))

    return list(map(count, places))
