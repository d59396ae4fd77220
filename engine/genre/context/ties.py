"""Finds the labelled documents that each document could follow, and measures each tie.

A document is compared with a bounded number of them, so the cost grows with the collection and
not with its square.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.genre.context.shelf import SERIES_LINKS, Array, Shelf

LINKS = (*SERIES_LINKS, "template")
TEMPLATE = LINKS.index("template")
# Templates are sought among this many labelled documents, of which the nearest few are compared.
MOST_LEADERS = 4000
NEAREST_LEADERS = 24
LEADERS_OF_A_SERIES = 16
DOCUMENTS_AT_ONCE = 1000
# A short series is taken to be like the collection's others, and a small collection to be mixed.
PRIOR_PAIRS = 1
PRIOR_PURITY = 0.5
# Added to the model's probability of every genre, since it can be wrong beyond its own doubts.
FLOOR = 0.003

TEMPLATE_TRAITS = ("constant", "likeness", "surprise", "unknown genre", "rival's lead")
SERIES_TRAITS = (
    *TEMPLATE_TRAITS,
    *("purity", "purity, at most the usual", "size"),
    *("labels for", "labels against"),
)


@dataclass(frozen=True)
class Ties:
    """A row for each document, link and genre: the likest labelled document of that genre."""

    followers: Array
    leaders: Array
    # Places in LINKS.
    links: Array
    likeness: Array
    # By SERIES_TRAITS. For a template, those beyond TEMPLATE_TRAITS are zero.
    traits: Array

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(vars(one).values() for one in parts), strict=True)))

    def __getitem__(self, chosen: Array) -> Self:
        return type(self)(*(column[chosen] for column in vars(self).values()))


def comparisons(shelf: Shelf, ones: Array, others: Array) -> Array:
    """For each pair: each part of their signatures, the model's scores, and a constant."""
    parts = shelf.signatures.resemblance(ones, others)
    scores = np.einsum("pg,pg->p", shelf.profiles[ones], shelf.profiles[others])
    return np.column_stack([parts, scores, np.ones(len(ones), np.float32)])


def find_ties(shelf: Shelf, followers: Array, likeness_weights: Array) -> Iterator[Ties]:
    """Of some of these unlabelled documents at a time."""
    labelled = np.flatnonzero(shelf.labels >= 0)
    if not len(labelled):
        return
    leaders = _varied(shelf, labelled, np.zeros(len(shelf), np.intp), MOST_LEADERS)
    all_series = [_Series(shelf, link, labelled) for link in range(len(SERIES_LINKS))]
    for start in range(0, len(followers), DOCUMENTS_AT_ONCE):
        some = followers[start : start + DOCUMENTS_AT_ONCE]
        found = [_likest(shelf, *_nearest(shelf, some, leaders), TEMPLATE, likeness_weights)[0]]
        found += (series.ties(some, likeness_weights) for series in all_series)
        yield Ties.joined(found)


class _Series:
    """All the series of one link, such as the collection's folders."""

    def __init__(self, shelf: Shelf, link: int, labelled: Array) -> None:
        self._shelf, self._link = shelf, link
        self._is_in = shelf.series[link] >= 0
        _, self._numbers, sizes = np.unique(
            shelf.series[link], return_inverse=True, return_counts=True
        )
        self._leaders = _varied(
            shelf, labelled[self._is_in[labelled]], self._numbers, LEADERS_OF_A_SERIES
        )
        self._counts = np.bincount(self._numbers[self._leaders], minlength=len(sizes))
        self._starts = np.cumsum(self._counts) - self._counts
        # A label is never set against a prediction: a series that the model gets wrong throughout
        # would seem the more mixed, the more of it was corrected.
        predictions = self._pairs(shelf.scores.argmax(1), shelf.scores.max(1) ** 2)
        labels = self._pairs(shelf.labels, shelf.labels >= 0)
        agreeing, pairs = predictions + labels
        usual = (agreeing.sum() + PRIOR_PAIRS * PRIOR_PURITY) / (pairs.sum() + PRIOR_PAIRS)
        purity = (agreeing + PRIOR_PAIRS * usual) / (pairs + PRIOR_PAIRS)
        # A folder of odds and ends gains nothing from standing among pure ones. Sizes beyond
        # those that the weights were fitted on would be a guess.
        self._traits = np.column_stack(
            [purity, np.minimum(purity, usual), np.log(np.minimum(sizes, 30))]
        )

    def _pairs(self, genres: Array, weights: Array) -> Array:
        """The weight of each series' pairs of members: of those that agree, and of all."""
        weights = (weights * self._is_in).astype(float)
        # Sums by genre give that without visiting the pairs.
        sums = np.zeros((len(self._counts), len(self._shelf.genres)))
        np.add.at(sums, (self._numbers, genres), weights)
        pairs = np.array([(sums**2).sum(1), sums.sum(1) ** 2]) - np.bincount(
            self._numbers, weights**2
        )
        # Each series then counts by its members, not by their square.
        return pairs / np.bincount(self._numbers)

    def ties(self, followers: Array, likeness_weights: Array) -> Ties:
        numbers = self._numbers[followers]
        counts, starts = self._counts[numbers], self._starts[numbers]
        leaders = self._leaders[np.repeat(starts, counts) + _ranks(np.repeat(followers, counts))]
        ties, votes = _likest(
            self._shelf, np.repeat(followers, counts), leaders, self._link, likeness_weights
        )
        _, rows = np.unique(ties.followers, return_inverse=True)
        against = np.bincount(rows, votes)[rows] - votes
        ties.traits[:, len(TEMPLATE_TRAITS) :] = np.column_stack(
            [self._traits[self._numbers[ties.followers]], np.log(votes), np.log1p(against)]
        )
        return ties


def _varied(shelf: Shelf, labelled: Array, numbers: Array, most: int) -> Array:
    """At most so many of each number, in their order. Forty alike do not crowd out one other."""
    labelled = labelled[::-1]
    keys = np.stack([numbers[labelled], shelf.labels[labelled], *shelf.series[:2, labelled]])
    _, kinds = np.unique(keys, axis=1, return_inverse=True)
    by_kind = np.argsort(kinds.ravel(), kind="stable")
    labelled, turns = labelled[by_kind], _ranks(kinds.ravel()[by_kind])
    is_as_predicted = shelf.scores[labelled].argmax(1) == shelf.labels[labelled]
    labelled = labelled[np.lexsort([is_as_predicted, turns, numbers[labelled]])]
    return labelled[_ranks(numbers[labelled]) < most]


def _nearest(shelf: Shelf, followers: Array, leaders: Array) -> tuple[Array, Array]:
    if len(leaders) <= NEAREST_LEADERS:
        return np.repeat(followers, len(leaders)), np.tile(leaders, len(followers))
    distances = -shelf.profiles[followers] @ shelf.profiles[leaders].T
    nearest = np.argpartition(distances, NEAREST_LEADERS, axis=1)[:, :NEAREST_LEADERS]
    return np.repeat(followers, NEAREST_LEADERS), leaders[nearest.ravel()]


def _likest(
    shelf: Shelf, followers: Array, leaders: Array, link: int, likeness_weights: Array
) -> tuple[Ties, Array]:
    """The ties among these pairs, and how many pairs each stands for."""
    likeness = comparisons(shelf, followers, leaders) @ likeness_weights
    order = np.argsort(-likeness, kind="stable")
    keys = (followers * len(shelf.genres) + shelf.labels[leaders])[order]
    _, firsts, votes = np.unique(keys, return_index=True, return_counts=True)
    followers, leaders, likeness = (one[order[firsts]] for one in (followers, leaders, likeness))
    _, starts, rows = np.unique(followers, return_index=True, return_inverse=True)
    genres = shelf.labels[leaders]
    is_unknown = shelf.is_unknown[followers, genres]
    traits = np.zeros((len(followers), len(SERIES_TRAITS)))
    traits[:, : len(TEMPLATE_TRAITS)] = np.column_stack(
        [
            np.ones(len(followers)),
            likeness,
            # A model that was wrong about the leader is as wrong about what is like it.
            -np.log(shelf.scores[leaders, genres] + FLOOR),
            is_unknown,
            np.maximum.reduceat(likeness, starts)[rows] - likeness,
        ]
    )
    return Ties(followers, leaders, np.full(len(followers), link), likeness, traits), votes


def _ranks(grouped: Array) -> Array:
    """Each value's place in its run of equal ones."""
    places = np.arange(len(grouped))
    is_first = np.ones(len(grouped), np.bool_)
    is_first[1:] = grouped[1:] != grouped[:-1]
    return places - np.maximum.accumulate(places * is_first)
