"""The cues that a model knows, and the matrix of those that each fragment has."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, repeat

import numpy as np
from scipy import sparse

from engine.fields.cues.families import FAMILIES, HANDWRITTEN
from engine.fields.cues.scopes import SCOPES, Links
from engine.patterns.features import offsets
from engine.patterns.growth import document_numbers
from engine.patterns.matches import Indexes, incidence
from engine.text.fragments import Fragment

# A value that only one document has could teach nothing about another.
MIN_DOCUMENTS = 2
# For each family. This bounds the model's size, however much it is trained on.
MAX_VALUES = 10_000
# A weaker input learns more slowly. These were chosen by cross-validation.
BAG_STRENGTH = 1.5
NEIGHBOUR_STRENGTH = 0.6

# Keys of FAMILIES and SCOPES.
Block = tuple[str, str]


def default_blocks(neighbours: int) -> list[Block]:
    return [
        (name, scope)
        for name, family in FAMILIES.items()
        for scope in family.scopes
        if neighbours or not SCOPES[scope].is_neighbour
    ]


def handwritten_blocks(neighbours: int) -> list[Block]:
    return [(name, str(offset)) for name in HANDWRITTEN for offset in offsets(neighbours)]


@dataclass(frozen=True)
class Cues:
    """Each block has one column for every value of its family."""

    blocks: list[Block]
    values: dict[str, list[str]]

    @property
    def width(self) -> int:
        return sum(len(self.values[family]) for family, _ in self.blocks)

    def need_boxes(self) -> list[bool]:
        """For each column, whether it is empty in a document that has no boxes."""
        return [
            family == "boxes" or scope == "level"
            for family, scope in self.blocks
            for _ in self.values[family]
        ]

    def matrices(self, fragments: Sequence[Fragment]) -> Iterator[sparse.csr_array]:
        """One for each block, in turn, so that they need not all be in memory."""
        links = Links(fragments)
        found = {family: _find(family, links, known)[1] for family, known in self.values.items()}
        return _spread(found, self.blocks, links)


def learn_cues(
    fragments: Sequence[Fragment], blocks: list[Block]
) -> tuple[Cues, Iterator[sparse.csr_array]]:
    """The cues that these fragments share, and their `matrices`."""
    links = Links(fragments)
    values, found = {}, {}
    for family in dict(blocks):
        values[family], found[family] = _find(family, links)
    return Cues(blocks, values), _spread(found, blocks, links)


def _find(
    family: str, links: Links, known: list[str] | None = None
) -> tuple[list[str], sparse.csr_array]:
    """The family's values, unless `known` the commonest, and which fragments have each."""
    find = FAMILIES[family].find
    numbers = defaultdict(count().__next__, zip(known or (), count()))
    lengths, columns = array("i"), array("i")
    for rows in links.documents:
        phrases = find([links.fragments[row] for row in rows])
        lengths.extend(map(len, phrases))
        values = chain.from_iterable(phrases)
        # An unknown value gets the one column past the known.
        columns.extend(
            map(numbers.__getitem__, values)
            if known is None
            else map(numbers.get, values, repeat(len(known)))
        )
    in_order = np.fromiter(chain.from_iterable(links.documents), np.int32)
    shape = (len(links.fragments), len(numbers) + 1)
    found = incidence(in_order.repeat(lengths), np.asarray(columns), shape)
    if known is not None:
        return known, found[:, :-1].tocsr()
    commonest, seen = _commonest(found[:, :-1], links), list(numbers)
    return [seen[column] for column in commonest], found[:, commonest].tocsr()


def _commonest(found: sparse.csc_array, links: Links) -> Indexes:
    """The columns that the most documents have. Of two equals, the earlier comes first."""
    documents = document_numbers(links.fragments)
    shape = (len(links.documents), len(documents))
    support = (incidence(documents, np.arange(len(documents)), shape) @ found).count_nonzero(axis=0)
    ranked = np.argsort(-support, kind="stable")[:MAX_VALUES]
    return ranked[support[ranked] >= min(MIN_DOCUMENTS, len(links.documents))]


def _spread(
    found: dict[str, sparse.csr_array], blocks: list[Block], links: Links
) -> Iterator[sparse.csr_array]:
    lenders = {scope: SCOPES[scope].links(links) for scope in {scope for _, scope in blocks}}
    for family, scope in blocks:
        matrix = (lenders[scope] @ found[family]).astype(np.float32)
        if FAMILIES[family].is_bag:
            counts = np.diff(matrix.indptr)
            matrix.data *= BAG_STRENGTH / np.sqrt(counts.repeat(counts))
        if SCOPES[scope].is_neighbour:
            matrix.data *= NEIGHBOUR_STRENGTH
        yield matrix
