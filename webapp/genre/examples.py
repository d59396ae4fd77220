"""Stored features, and the labelled documents that training and experiments learn from."""

from collections.abc import Iterable

from django.db.models import QuerySet

from engine.genre.features import EXTRACTOR_VERSION, Features, read_features
from engine.genre.lexicon import Example
from webapp.collections.models import Collection
from webapp.documents.analyses import document_of
from webapp.genre.models import DocumentGenre, StoredFeatures
from webapp.genre.vocabulary import genres_of
from webapp.labels.models import Origin
from webapp.runs.models import Item, Run
from webapp.runs.tasks import NewItem, Task, Workbench, register_task


def labelled(collection: Collection) -> QuerySet[DocumentGenre]:
    """Those with an imported or reviewed genre. A prediction is never learned from."""
    rows = DocumentGenre.objects.filter(collection=collection, genre__in=genres_of(collection))
    rows = rows.exclude(origin=Origin.PREDICTED).select_related("document")
    return rows.defer("scores", "views", "reasons")


def fresh_features() -> QuerySet[StoredFeatures]:
    return StoredFeatures.objects.filter(extractor_version=EXTRACTOR_VERSION)


def with_features(rows: QuerySet[DocumentGenre]) -> QuerySet[DocumentGenre]:
    return rows.filter(document__genre_features__extractor_version=EXTRACTOR_VERSION)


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


def store_features(document_id: int, features: Features) -> None:
    record = features.as_record()
    StoredFeatures(pk=document_id, extractor_version=EXTRACTOR_VERSION, record=record).save()


@register_task
class StoreFeatures(Task[Features]):
    name = "genre.features"
    label = "Measuring documents"

    def plan(self, run: Run) -> Iterable[NewItem]:
        stale = labelled(run.collection).exclude(pk__in=fresh_features().values("pk"))
        return (NewItem(row.document.name, {"document": row.pk}) for row in stale)

    def compute(self, item: Item, workbench: Workbench) -> Features:
        document = document_of(item)
        return workbench.call(read_features, document.file_paths())

    def store(self, item: Item, computed: Features) -> None:
        store_features(document_of(item).pk, computed)
