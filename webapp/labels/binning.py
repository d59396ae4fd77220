"""Labels stay with their subjects in the bin, and the history hides what concerns those alone."""

from collections.abc import Iterable, Iterator, Sequence

from django.db.models import Exists, OuterRef, Q, QuerySet

from webapp.batching import batches
from webapp.collections.models import Collection, Deletion
from webapp.collections.traces import Scope
from webapp.documents.models import Document
from webapp.labels.labellings import Labelling, labelling_for, labelling_keys
from webapp.labels.models import Change, DetailChange, Label, Origin
from webapp.parts import Part


def changes_made_of(labels: QuerySet[Label]) -> QuerySet[Change]:
    """The changes that have no labels but these."""
    others = Label.objects.filter(change=OuterRef("pk")).exclude(pk__in=labels)
    return Change.objects.filter(~Exists(others), pk__in=labels.values("change"))


def refresh_results(labelling: Labelling, collection: Collection, ids: Iterable[int]) -> None:
    """While they were away, a change may have been undone, or a threshold or genre altered."""
    ids = list(ids)
    for batch in batches(ids):
        results = labelling.results(collection).filter(pk__in=batch)
        labelling.refresh(collection, list(results.values_list("pk", flat=True)))


def hold_changes(thing: Document, deletion: Deletion) -> None:
    labels = Label.objects.filter(Q(document=thing) | Q(page__in=thing.pages.values("pk")))
    details = DetailChange.objects.filter(change=OuterRef("pk"))
    without_labels = Change.objects.filter(labels=None, details__document=thing)
    for changes in (changes_made_of(labels), without_labels):
        deletion.hold(changes.exclude(Exists(details.exclude(document=thing))))


def clear_changes(scope: Scope) -> None:
    """One that has lost all its subjects has nothing to undo, and its summary may name them."""
    parts = {relation.name: None for relation in Change._meta.related_objects}
    Change.objects.filter(collection__in=scope.collection_ids, **parts).delete()


def refresh_document(thing: Document, deletion: Deletion) -> None:
    subjects = {"document": [thing.pk], "page": list(thing.pages.values_list("pk", flat=True))}
    for labelling in map(labelling_for, labelling_keys()):
        refresh_results(labelling, thing.collection, subjects.get(labelling.subject, []))


def corrections_of(document_ids: Sequence[int]) -> Iterator[tuple[int, str]]:
    labels = Label.objects.filter(document__in=document_ids, change__is_undone=False)
    kinds = labels.values_list("document", "change__analysis", "change__origin").distinct()
    for document_id, key, origin in sorted(kinds):
        how = "a reviewed" if origin == Origin.REVIEWED else "an imported"
        yield document_id, f"{how} {key.removesuffix('s')}"


LABELS = Part(
    put_away={Document: hold_changes},
    brought_back={Document: refresh_document},
    work_on=corrections_of,
    trace_clearers=[clear_changes],
)
