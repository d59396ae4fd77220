"""Weighs a document's ties to labelled documents against the model's own answer."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from engine.genre.context.shelf import Array, Shelf
from engine.genre.context.ties import (
    FLOOR,
    LINKS,
    SERIES_TRAITS,
    TEMPLATE,
    Ties,
    find_ties,
)

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
# In log-odds of being one series. Below it, nobody would call two documents alike.
LEAST_LIKENESS = -4.5
# A tie that does not multiply a genre's odds by this much is not worth naming.
LEAST_FACTOR = 2.0
# Nor is an answer that would more likely be wrong than right.
LEAST_CONFIDENCE = 0.5
# Where fewer pairs of members agree, as in one folder of everything, membership alone says nothing.
LEAST_PURITY = 0.3


@dataclass(frozen=True)
class Weights:
    """Fitted by benchmarks/genre_context.py."""

    # By ties.comparisons.
    likeness: list[float]
    # By ties.SERIES_TRAITS, for each of `routes`.
    template: list[float]
    pure: list[float]
    mixed: list[float]
    # The least confidence that needs no review; above 1 if none proved reliable enough.
    sure_from: float


@dataclass(frozen=True)
class Carried:
    genre: str
    confidence: float
    # Whether that is enough to need no review, whatever the model thought of its own answer.
    is_sure: bool
    # The place of the labelled document that it follows, and which of LINKS ties them.
    leader: int
    link: str
    # Whether the model alone gives another genre.
    is_changed: bool
    # Every genre's probability, in the shelf's order.
    probabilities: Array

    def needs_review(self, model_doubts: bool) -> bool:
        return not self.is_sure and (model_doubts or self.is_changed)


@cache
def shipped_weights() -> Weights:
    return Weights(**json.loads(WEIGHTS_FILE.read_text(encoding="utf-8")))


def carry(
    shelf: Shelf, followers: Array | None = None, weights: Weights | None = None
) -> dict[int, Carried]:
    """By place, the answers of those that follow a label: of the unlabelled, or of these."""
    weights = weights or shipped_weights()
    followers = np.flatnonzero(shelf.labels < 0) if followers is None else followers
    carried: dict[int, Carried] = {}
    for ties in find_ties(shelf, followers, np.array(weights.likeness)):
        carried |= _weigh(shelf, credible(ties), weights)
    return carried


def credible(ties: Ties) -> Ties:
    return ties[(ties.links != TEMPLATE) | (ties.likeness >= LEAST_LIKENESS)]


def routes(ties: Ties, weights: Array) -> Array:
    """What each tie adds to its genre's odds: as a template, a pure series or a mixed one."""
    is_template = ties.links == TEMPLATE
    may_be_pure = ties.traits[:, SERIES_TRAITS.index("purity")] >= LEAST_PURITY
    applies = np.column_stack([is_template, may_be_pure, ~is_template])
    return np.exp(np.minimum(ties.traits @ weights.T, 30)) * applies


def _weigh(shelf: Shelf, ties: Ties, weights: Weights) -> dict[int, Carried]:
    added = routes(ties, np.array([weights.template, weights.pure, weights.mixed]))
    strengths = added.sum(1)
    # In a mixed series it is the template that tells.
    links = np.where(added.argmax(1) == 1, ties.links, TEMPLATE)
    places, rows = np.unique(ties.followers, return_inverse=True)
    genres = shelf.labels[ties.leaders]
    # Folder, group and name mostly say the same thing, so only the strongest tie counts.
    strongest = np.zeros((len(places), len(shelf.genres)))
    np.maximum.at(strongest, (rows, genres), strengths)
    odds = (shelf.scores[places] + FLOOR) * (1 + strongest)
    probabilities = odds / odds.sum(1, keepdims=True)
    tells = (probabilities[rows, genres] > LEAST_CONFIDENCE) & (1 + strengths >= LEAST_FACTOR)
    order = np.lexsort([-strengths, links == TEMPLATE])
    carried: dict[int, Carried] = {}
    # A series is named before a template, since a reader can check it at a glance.
    for tie in order[tells[order]]:
        if (place := int(ties.followers[tie])) not in carried:
            genre, own = genres[tie], shelf.scores[place]
            confidence = float(max(probabilities[rows[tie], genre], own[genre]))
            is_changed = bool(own.argmax() != genre)
            carried[place] = Carried(
                shelf.genres[genre],
                confidence,
                confidence >= weights.sure_from,
                int(ties.leaders[tie]),
                LINKS[links[tie]],
                is_changed,
                probabilities[rows[tie]],
            )
    return carried
