"""Finds the pages whose picture shows the same as an earlier one's."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from engine.packages.pages import sketches
from engine.packages.pages.contents import Content
from engine.packages.pages.looks import LookedPage, Picture
from engine.packages.pages.vectors import directions

# Different pages of a book stay under 0.1, and a second scan reaches about 0.8.
LEAST_LIKENESS = 0.4
LEAST_OUTLINE_LIKENESS, CLOSEST = 0.3, 3
# An operator who forgets to turn the leaf repeats the page before, or the one before that.
NEIGHBOURS = 2
# Outlines are compared so many at a time, which bounds the memory.
BLOCK = 128


def repeats(pages: Sequence[LookedPage], contents: Sequence[Content]) -> dict[int, int]:
    """For the index of each repeat, that of the page's first scan."""
    pictures = {
        index: picture
        for index, page in enumerate(pages)
        if (picture := page.look.picture) and picture.sketch and contents[index] != Content.BLANK
    }

    @lru_cache(BLOCK)
    def words_on(index: int) -> sketches.Words:
        return sketches.words_of(sketches.unpacked(pictures[index].sketch))

    found: dict[int, int] = {}
    for later, earlier in _worth_comparing(pictures):
        if later not in found and _are_alike(words_on(earlier), words_on(later)):
            found[later] = found.get(earlier, earlier)
    return found


def _worth_comparing(pictures: dict[int, Picture]) -> Iterator[tuple[int, int]]:
    if not pictures:
        return
    indexes = list(pictures)
    outlines = directions([picture.outline for picture in pictures.values()])
    for start in range(0, len(indexes), BLOCK):
        block = outlines[start : start + BLOCK] @ outlines[: start + BLOCK].T
        for place, likeness in enumerate(block, start):
            alike = np.flatnonzero(likeness[:place] >= LEAST_OUTLINE_LIKENESS)
            closest = alike[np.argsort(-likeness[alike])[:CLOSEST]].tolist()
            for other in dict.fromkeys([*closest, *range(max(place - NEIGHBOURS, 0), place)]):
                yield indexes[place], indexes[other]


def _are_alike(one: sketches.Words, other: sketches.Words) -> bool:
    return sketches.likeness_throughout(one, other) >= LEAST_LIKENESS
