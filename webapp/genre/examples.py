"""Stored features, and the labelled documents that training and experiments learn from."""

from collections.abc import Iterable

from django.db.models import F, QuerySet

from engine.genre.cues import own_digest
from engine.genre.features import EXTRACTOR_VERSION, Features, features_from
from engine.genre.lexicon import Example
from webapp.collections.models import Collection
from webapp.documents.analyses import OF_DOCUMENT, document_of
from webapp.documents.models import Document
from webapp.genre.models import DocumentGenre, StoredFeatures
from webapp.genre.vocabulary import genres_of
from webapp.labels.models import Origin
from webapp.runs.models import Item, Run
from webapp.runs.tasks import NewItem, Task, Workbench
from webapp.text.reading import prepare, text_of
from webapp.text.tasks import ReadOpenings


def labelled(collection: Collection) -> QuerySet[DocumentGenre]:
    """Those with an imported or reviewed genre. A prediction is never learned from."""
    rows = DocumentGenre.objects.filter(collection=collection, genre__in=genres_of(collection))
    rows = rows.exclude(origin=Origin.PREDICTED).select_related("document")
    return rows.defer("scores", "views", "reasons")


def fresh_features() -> QuerySet[StoredFeatures]:
    return StoredFeatures.objects.filter(
        extractor_version=EXTRACTOR_VERSION, phrases_digest=own_digest()
    )


def with_features(rows: QuerySet[DocumentGenre]) -> QuerySet[DocumentGenre]:
    return rows.filter(
        document__genre_features__extractor_version=EXTRACTOR_VERSION,
        document__genre_features__phrases_digest=own_digest(),
    )


def examples_of(rows: Iterable[DocumentGenre]) -> list[Example]:
    """One for each row, in order. Choose the rows `with_features`."""
    rows = list(rows)
    stored = fresh_features().in_bulk([row.pk for row in rows])
    return [
        Example(
            features=Features.from_record(stored[row.pk].record),
            genre=row.label,
            group=row.document.fold_group,
            sha256=row.document.sha256,
        )
        for row in rows
    ]


def features_of(document: Document, workbench: Workbench) -> StoredFeatures:
    """The stored ones while they are fresh. New ones are the caller's to save."""
    prepare(document, workbench)
    document.refresh_from_db()
    digest = document.text_digest
    if stored := fresh_features().filter(document=document, text_digest=digest).first():
        return stored
    features = workbench.call(features_from, document.file_paths(), text_of(document, workbench))
    return StoredFeatures(
        pk=document.pk,
        extractor_version=EXTRACTOR_VERSION,
        text_digest=digest,
        phrases_digest=own_digest(),
        record=features.as_record(),
    )


class StoreFeatures(Task[StoredFeatures]):
    name = "genre.features"
    label = "Measuring documents"
    limits = ReadOpenings.limits
    subjects = OF_DOCUMENT

    def plan(self, run: Run) -> Iterable[NewItem]:
        fresh = fresh_features().filter(text_digest=F("document__text_digest"))
        stale = labelled(run.collection).exclude(pk__in=fresh.values("pk"))
        return (NewItem(row.document.name, {"document": row.pk}) for row in stale)

    def compute(self, item: Item, workbench: Workbench) -> StoredFeatures:
        return features_of(document_of(item), workbench)

    def store(self, item: Item, computed: StoredFeatures) -> None:
        document_of(item)
        computed.save()
