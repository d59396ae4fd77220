"""Where a collection stands with one analysis's models, for pages and the API alike."""

from dataclasses import dataclass

from webapp.collections.models import Collection
from webapp.learning.current import current_model
from webapp.learning.learners import Card, Learner
from webapp.learning.models import OwnModel


@dataclass(frozen=True)
class Standing:
    # None is the shipped model.
    in_use: OwnModel | None
    labels: int
    min_labels: int
    shipped: Card

    @property
    def has_enough_labels(self) -> bool:
        return self.labels >= self.min_labels


def standing_of(collection: Collection, learner: Learner) -> Standing:
    return Standing(
        current_model(collection, learner.key),
        learner.count_labels(collection),
        learner.min_labels,
        learner.shipped_card,
    )
