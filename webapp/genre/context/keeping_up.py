"""Has a worker carry labels anew when a collection has changed by more than a key press."""

from collections.abc import Iterable, Sequence

from django.db import transaction

from webapp.batching import batches
from webapp.collections.models import Collection, Deletion
from webapp.documents.analyses import active_runs
from webapp.documents.models import Document, Recheck
from webapp.genre.context.answers import carry_through, labels_changed, make_due, take_back
from webapp.genre.models import DocumentGenre, DueContext
from webapp.labels.models import Origin
from webapp.runs.lifecycle import start_run
from webapp.runs.models import ACTIVE, Item, Run, RunState
from webapp.runs.tasks import NewItem, Task, Workbench


class CarryLabels(Task[None]):
    name = "genre.context"
    label = "Carrying genres to like documents"
    is_long = True

    def plan(self, run: Run) -> Iterable[NewItem]:
        return [NewItem("The whole collection")]

    def compute(self, item: Item, workbench: Workbench) -> None:
        carry_through(item.stage.run.collection)

    def store(self, item: Item, computed: None) -> None:
        """It is stored already. That needs the collection's lock, which comes before a run's."""


def start_what_is_due() -> None:
    due = DueContext.objects.filter(collection__is_hidden=False)
    for collection in Collection.objects.filter(pk__in=due.values("collection")):
        start_if_due(collection)


@transaction.atomic
def start_if_due(collection: Collection, *, is_awaited: bool = False) -> None:
    """One pass at a time, which serves all that has changed since the last began."""
    passes = collection.runs.filter(stages__task_name=CarryLabels.name)
    if passes.filter(state__in=ACTIVE).exists():
        return
    due = DueContext.objects.filter(collection=collection)
    # A pass after each part of a long analysis would cost the square of the collection.
    if not is_awaited and _is_being_analysed(collection):
        due = due.filter(is_urgent=True)
    ids = list(due.values_list("pk", flat=True))
    taken = sum(DueContext.objects.filter(pk__in=batch).delete()[0] for batch in batches(ids))
    results = DocumentGenre.objects.filter(collection=collection)
    if taken and results.exclude(origin=Origin.PREDICTED, link="").exists():
        passes.filter(state=RunState.FINISHED).delete()
        start_run(collection, CarryLabels.label, [CarryLabels], by=None)


def _is_being_analysed(collection: Collection) -> bool:
    waiting = Recheck.objects.filter(document__collection=collection, is_urgent=False)
    return active_runs(collection, "genre").filter(is_paused=False).exists() or waiting.exists()


def documents_regrouped(document_ids: Sequence[int]) -> None:
    for batch in batches(document_ids):
        results = DocumentGenre.objects.filter(pk__in=batch).order_by()
        for collection_id in results.values_list("collection", flat=True).distinct():
            make_due(collection_id, is_urgent=True)


def document_deleted(document: Document, deletion: Deletion) -> None:
    take_back(deletion.collection, DocumentGenre.objects.filter(follows=document))
    labels_changed(deletion.collection, [document.pk])
