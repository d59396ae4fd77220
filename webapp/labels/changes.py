"""Recording labels and taking them back."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Max, QuerySet

from engine.errors import InputError
from webapp.accounts.models import User
from webapp.collections.models import Collection
from webapp.labels.labellings import Labelling, labelling_for
from webapp.labels.models import Change, Label, Origin

BATCH = 500


class ReviewedMeanwhileError(InputError):
    """Saving would replace a review that its author has not seen."""

    def __init__(self, message: str, subject_id: int) -> None:
        super().__init__(message)
        self.subject_id = subject_id


def latest_change_id(collection: Collection) -> int:
    """What a page sends back as `seen`, so that a colleague's later review is not overwritten."""
    return collection.label_changes.aggregate(latest=Max("id", default=0))["latest"]


def current_labels(labelling: Labelling, subject_ids: Sequence[int]) -> dict[int, Label]:
    """For each subject that has one, its latest review or else its latest import."""
    labels = _standing(labelling, subject_ids).select_related("change__made_by")
    ranked = sorted(labels, key=lambda label: (label.change.origin == Origin.REVIEWED, label.pk))
    return {label.subject_id: label for label in ranked}


def review(
    collection: Collection,
    labelling: Labelling,
    answers: Mapping[int, Any],
    *,
    by: User,
    seen: int | None = None,
) -> Change:
    change = Change(origin=Origin.REVIEWED, made_by=by)
    with transaction.atomic():
        collection.lock()
        if seen is not None:
            _refuse_if_reviewed_since(collection, labelling, list(answers), seen, by)
        return _record(collection, labelling, change, answers)


@transaction.atomic
def import_labels(
    collection: Collection,
    labelling: Labelling,
    answers: Mapping[int, Any],
    *,
    by: User | None,
    source: str,
) -> Change:
    collection.lock()
    change = Change(origin=Origin.IMPORTED, made_by=by, source=source)
    return _record(collection, labelling, change, answers)


@transaction.atomic
def undo(collection: Collection, change: Change, *, by: User) -> None:
    """What the change replaced counts again."""
    if change.made_by_id != by.pk and not collection.can_edit:
        raise PermissionDenied("Only an editor can undo someone else's change.")
    collection.lock()
    if not Change.objects.filter(pk=change.pk, is_undone=False).update(is_undone=True):
        raise InputError("That change has already been undone.")
    change.is_undone = True
    labelling = labelling_for(change.analysis)
    for batch in _batches(list(change.labels.values_list(f"{labelling.subject}_id", flat=True))):
        labelling.refresh(collection, batch)


def _standing(labelling: Labelling, subject_ids: Sequence[int]) -> QuerySet[Label]:
    return Label.objects.filter(
        change__analysis=labelling.key,
        change__is_undone=False,
        **{f"{labelling.subject}_id__in": subject_ids},
    )


def _refuse_if_reviewed_since(
    collection: Collection, labelling: Labelling, subject_ids: Sequence[int], seen: int, by: User
) -> None:
    newer = _standing(labelling, subject_ids).filter(
        change__collection=collection, change__pk__gt=seen, change__origin=Origin.REVIEWED
    )
    if label := newer.exclude(change__made_by=by).last():
        subject = labelling.subjects(collection).get(pk=label.subject_id)
        raise ReviewedMeanwhileError(
            f"{label.change.made_by} has just reviewed “{subject}”: "
            f"{labelling.describe(label.value)}. Nothing was changed. "
            "Answer again to replace that.",
            label.subject_id,
        )


def _record(
    collection: Collection, labelling: Labelling, change: Change, answers: Mapping[int, Any]
) -> Change:
    if not answers:
        raise InputError(f"Choose at least one {labelling.subject}.")
    values = dict(zip(answers, labelling.clean(collection, list(answers.values())), strict=True))
    subjects = labelling.subjects(collection)
    if sum(subjects.filter(pk__in=batch).count() for batch in _batches(list(values))) < len(values):
        raise InputError(f"A {labelling.subject} is not in this collection, or has been deleted.")
    change.collection, change.analysis = collection, labelling.key
    change.summary = labelling.summary(collection, values)
    change.save()
    for batch in _batches(list(values)):
        Label.objects.bulk_create(
            Label(change=change, value=values[pk], **{f"{labelling.subject}_id": pk})
            for pk in batch
        )
        labelling.refresh(collection, batch)
    return change


def _batches(ids: Sequence[int]) -> Iterator[Sequence[int]]:
    return (ids[start : start + BATCH] for start in range(0, len(ids), BATCH))
