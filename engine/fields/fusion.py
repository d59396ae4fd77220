"""Fusion, which the paper leaves undefined: the OR of complementary features for one label."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.patterns.features import Feature, at_offset
from engine.patterns.growth import Mask, document_numbers
from engine.patterns.matches import find, true_rows
from engine.patterns.patterns import either
from engine.patterns.selection import Uncertainty
from engine.text.fragments import Fragment

# Features are complementary if they share at most this much of the rarer one's fragments.
MAX_OVERLAP = 0.1
# A longer chain of "or" is no longer readable.
MAX_PARTS = 4


@dataclass(frozen=True)
class _Traced:
    feature: Feature
    # The labelled fragments that it is true of, and the documents that have its pattern.
    rows: Mask
    documents: frozenset[int]
    parts: int = 1


def fuse(features: Sequence[Feature], fragments: Sequence[Fragment]) -> list[Feature]:
    """Join mined features that favour one label at one offset, where that beats each alone."""
    rivals: defaultdict[tuple[str, int], list[Feature]] = defaultdict(list)
    for feature in sorted(features, key=lambda one: -one.relevance):
        if feature.favours:
            rivals[feature.label, feature.offset].append(feature)
    labels = np.array([one.label for one in fragments])
    labelled, documents = labels != "", document_numbers(fragments)
    uncertainty = Uncertainty(int(labelled.sum()))
    columns = {one: column for column, one in enumerate({one.pattern for one in features})}
    found = find(list(columns), [one.text for one in fragments])
    shifted = {one: at_offset(found, fragments, one) for one in {offset for _, offset in rivals}}

    def trace(feature: Feature) -> _Traced:
        column, rows = columns[feature.pattern], np.zeros(len(fragments), bool)
        rows[true_rows(shifted[feature.offset], column)] = True
        return _Traced(feature, rows[labelled], frozenset(documents[true_rows(found, column)]))

    fused = [one for one in features if not one.favours]
    for (label, _), alike in rivals.items():
        target = labels[labelled] == label
        groups: list[_Traced] = []
        for one in map(trace, alike):
            for place, group in enumerate(groups):
                if joined := _joined(group, one, target, uncertainty):
                    groups[place] = joined
                    break
            else:
                groups.append(one)
        fused += [group.feature for group in groups]
    return sorted(fused, key=lambda one: -one.relevance)


def _joined(group: _Traced, one: _Traced, target: Mask, uncertainty: Uncertainty) -> _Traced | None:
    overlap = np.count_nonzero(group.rows & one.rows)
    rarer = min(np.count_nonzero(group.rows), np.count_nonzero(one.rows))
    if group.parts == MAX_PARTS or overlap > MAX_OVERLAP * rarer:
        return None
    rows, documents = group.rows | one.rows, group.documents | one.documents
    counts, together = rows.sum(keepdims=True), (rows & target).sum(keepdims=True)
    relevance = uncertainty.between(counts, int(target.sum()), together).item()
    if relevance <= group.feature.relevance:
        return None
    feature = replace(
        group.feature,
        pattern=either([group.feature.pattern, one.feature.pattern]),
        support=len(documents),
        relevance=relevance,
        redundant=(*group.feature.redundant, *one.feature.redundant),
    )
    return _Traced(feature, rows, documents, group.parts + 1)
