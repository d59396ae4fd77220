"""A feature asks whether a pattern matches a fragment, or one of its neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from engine.patterns.growth import document_numbers
from engine.patterns.matches import NONE, Indexes, find, incidence
from engine.patterns.patterns import Pattern, in_words
from engine.text.fragments import Fragment


@dataclass(frozen=True)
class Feature:
    pattern: Pattern
    # Where the pattern is looked for: 0 in the fragment itself, -1 in the one before it.
    offset: int
    # The training documents that have the pattern.
    support: int
    # The label that it says most about, and its symmetric uncertainty with that label.
    label: str
    relevance: float
    # Whether it makes that label more likely, or less.
    favours: bool
    # In plain words, the strongest of the features that it made redundant.
    redundant: tuple[str, ...] = ()

    @property
    def description(self) -> str:
        return f"{subject_at(self.offset)} {in_words(self.pattern)}"


def subject_at(offset: int) -> str:
    side = "before" if offset < 0 else "after"
    subjects = {-1: "The previous line", 0: "The line", 1: "The next line"}
    return subjects.get(offset, f"The line {abs(offset)} places {side}")


def offsets(neighbours: int) -> list[int]:
    """The nearest first, so that of two equal features the nearer is selected."""
    return sorted(range(-neighbours, neighbours + 1), key=abs)


def neighbour_rows(fragments: Sequence[Fragment], offset: int) -> Indexes:
    """For each fragment, the row of the one `offset` further on in its document, or NONE."""
    documents = document_numbers(fragments)
    order = np.argsort(documents, kind="stable")
    ranks = np.arange(len(order)) + offset
    others = order[ranks.clip(0, len(order) - 1)]
    exists = (ranks >= 0) & (ranks < len(order)) & (documents[others] == documents[order])
    rows = np.empty_like(order)
    rows[order] = np.where(exists, others, NONE)
    return rows


def at_offset(
    matched: sparse.csc_array, fragments: Sequence[Fragment], offset: int
) -> sparse.csc_array:
    """Move each row of matches to the fragment whose neighbour it is."""
    rows = neighbour_rows(fragments, -offset)[matched.indices]
    columns = np.repeat(np.arange(matched.shape[1]), np.diff(matched.indptr))
    return incidence(rows[rows != NONE], columns[rows != NONE], matched.shape)


def feature_matrix(features: Sequence[Feature], fragments: Sequence[Fragment]) -> sparse.csc_array:
    """Boolean: fragments by features."""
    if not features:
        return sparse.csc_array((len(fragments), 0), dtype=bool)
    matched = find([one.pattern for one in features], [one.text for one in fragments])
    feature_offsets = np.array([feature.offset for feature in features])
    blocks = [
        at_offset(matched[:, feature_offsets == offset], fragments, offset)
        for offset in np.unique(feature_offsets)
    ]
    by_offset = np.argsort(feature_offsets, kind="stable")
    return sparse.hstack(blocks, format="csc")[:, np.argsort(by_offset)]
