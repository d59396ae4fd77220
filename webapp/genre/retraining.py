"""Lets a collection have genre models of its own."""

from pathlib import Path
from typing import Any

from django.db.models import QuerySet

from engine.genre.adaptation.training import MIN_LABELS, retrain
from engine.genre.features import EXTRACTOR_VERSION, OLDEST_EXTRACTOR
from engine.genre.model import CHECKSUM_DIGITS
from engine.genre.predict import DEFAULT_MODEL
from engine.genre.vocabulary import GENRES, genre_label
from engine.learning.comparison import Comparison
from engine.learning.model_file import ModelFile
from webapp.collections.models import Collection
from webapp.documents.analyses import start_analysis
from webapp.documents.models import Document
from webapp.genre.examples import StoreFeatures, examples_of, labelled, with_features
from webapp.genre.vocabulary import genres_of, names_since
from webapp.learning.current import current_model
from webapp.learning.learners import Card, Fact, Learner
from webapp.runs.tasks import Workbench
from webapp.ui.templatetags.ui import counted, percent

SCORE_NAMES = {
    "accuracy": "Right",
    "top_three": "Right among its first three",
    "accepted": "Need no review",
    "accepted_accuracy": "Of those, right",
}


def train(
    collection: Collection, old_path: Path | None, workbench: Workbench
) -> tuple[ModelFile, Comparison]:
    examples = examples_of(with_features(labelled(collection)))
    renamed = names_since(collection, current_model(collection, "genre"))
    return workbench.call(retrain, examples, list(genres_of(collection)), old_path, renamed)


def has_learned_from(model: ModelFile, documents: QuerySet[Document]) -> bool:
    checksums = {sha256[:CHECKSUM_DIGITS] for sha256 in documents.values_list("sha256", flat=True)}
    return not checksums.isdisjoint(model.parameters["checksums"])


def describe(training: dict[str, Any], scores: dict[str, Any]) -> Card:
    genres = training["genres"]
    documents, groups = training["documents"], training["groups"]
    record = [
        Fact("Learned from", f"{counted(documents, 'document')} in {counted(groups, 'group')}"),
        Fact("Tells apart", counted(len(genres), "genre")),
    ]
    if own := [genre for genre in genres if genre not in GENRES]:
        record.append(Fact("Your own genres", ", ".join(own)))
    if "base" in training:
        commonest = sorted(genres.items(), key=lambda pair: -pair[1])
        labels = "; ".join(f"{genre_label(genre)}: {n:,}" for genre, n in commonest if n)
        record += [Fact("Labels", labels), Fact("Built on", f"Shipped model {training['base']}")]
    if unreadable := training.get("unreadable"):
        record.append(Fact("Left out", counted(unreadable, "blank or unreadable document")))
    measured = [
        Fact(name, percent(scores[key]["mean"]))
        for key, name in SCORE_NAMES.items()
        if scores.get(key)
    ]
    return Card(record, measured)


LEARNER = Learner(
    "genre",
    title="Genre models",
    unit="document",
    label_heading="Genre",
    shipped_path=DEFAULT_MODEL,
    extractor_versions=range(OLDEST_EXTRACTOR, EXTRACTOR_VERSION + 1),
    describe=describe,
    count_labels=lambda collection: labelled(collection).count(),
    min_labels=MIN_LABELS,
    preparation=[StoreFeatures],
    train=train,
    apply=lambda collection, by: start_analysis(collection, "genre", by=by),
    label_names=genres_of,
    has_learned_from=has_learned_from,
)
