"""What an analysis gives so that collections can have models of their own for it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from django.db.models import QuerySet
from django.http import Http404

from engine.learning.comparison import Comparison
from engine.learning.model_file import ModelFile
from webapp.accounts.models import User
from webapp.collections.models import Collection
from webapp.documents.models import Document
from webapp.parts import analyses
from webapp.runs.models import Run
from webapp.runs.tasks import Task, Workbench


@dataclass(frozen=True)
class Fact:
    name: str
    text: str


@dataclass(frozen=True)
class Card:
    """A model's training record and scores, in a reader's words."""

    record: list[Fact]
    scores: list[Fact]


@dataclass(frozen=True)
class Learner:
    # The key of the app's Section.
    key: str
    # As in "Genre models", "20 labelled documents" and the heading of a column of labels.
    title: str
    unit: str
    label_heading: str
    shipped_path: Path
    # Those whose models read today's measures. The last is today's own.
    extractor_versions: range
    # A model file's `training` and `scores`, as a card.
    describe: Callable[[dict[str, Any], dict[str, Any]], Card]
    # How many imported and reviewed labels there are, and the fewest worth training on.
    count_labels: Callable[[Collection], int]
    min_labels: int
    # The stages that come before training, such as storing features.
    preparation: Sequence[type[Task]]
    # Train a model, and compare it with the one in that file, or else with the shipped one.
    train: Callable[[Collection, Path | None, Workbench], tuple[ModelFile, Comparison]]
    # Bring the collection's results up to date after a switch, leaving its labels alone.
    apply: Callable[[Collection, User], Run]
    # The names that the collection shows for its labels.
    label_names: Callable[[Collection], dict[str, str]]
    # Whether the model in a file learned from any of these, which is said when they are deleted.
    has_learned_from: Callable[[ModelFile, QuerySet[Document]], bool]

    @cached_property
    def shipped_card(self) -> Card:
        file = ModelFile.load(self.shipped_path, self.key)
        return self.describe(file.training, file.scores)


def learner_of(key: str) -> Learner:
    for analysis in analyses():
        if analysis.key == key and analysis.learner:
            return analysis.learner
    raise Http404
