"""Recording labels and taking them back."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils.text import capfirst

from engine.errors import InputError
from webapp.accounts.models import User
from webapp.batching import batches
from webapp.collections.models import Collection
from webapp.labels.details import take_back_details
from webapp.labels.labellings import WHOLE, Labelling, labelling_for
from webapp.labels.models import WITHDRAWN, Change, Label, Origin


class ChangedMeanwhileError(InputError):
    """Saving would replace a label that the reviewer has not seen."""

    def __init__(self, message: str, subject_id: int) -> None:
        super().__init__(message)
        self.subject_id = subject_id


@dataclass(frozen=True)
class Said:
    """A field's current value, and the change that gave it."""

    value: Any
    change: Change

    @property
    def is_reviewed(self) -> bool:
        return self.change.origin == Origin.REVIEWED


def latest_change_id(collection: Collection) -> int:
    """What a page sends back as `seen`, so that nothing later is overwritten unseen."""
    return collection.label_changes.aggregate(latest=Max("id", default=0))["latest"]


def standing_labels(labelling: Labelling, subject_ids: Sequence[int]) -> QuerySet[Label]:
    """Those that have not been undone, be they current or replaced."""
    return Label.objects.filter(
        change__analysis=labelling.key,
        change__is_undone=False,
        **{f"{labelling.subject}_id__in": subject_ids},
    )


def current_values(labelling: Labelling, subject_ids: Sequence[int]) -> dict[int, dict[str, Said]]:
    """For each subject with labels, each field's latest review or else its latest import."""
    current: dict[int, dict[str, Said]] = defaultdict(dict)
    for label in (
        standing_labels(labelling, subject_ids).select_related("change__made_by").order_by("pk")
    ):
        fields = current[label.subject_id]
        for field, value in labelling.fields_of(label.value).items():
            said = Said(value, label.change)
            if value is WITHDRAWN:
                fields.pop(field, None)
            elif said.is_reviewed or field not in fields or not fields[field].is_reviewed:
                fields[field] = said
    return {pk: fields for pk, fields in current.items() if fields}


def current_labels(labelling: Labelling, subject_ids: Sequence[int]) -> dict[int, Said]:
    """The same, for an analysis that has no fields."""
    return {pk: fields[WHOLE] for pk, fields in current_values(labelling, subject_ids).items()}


def sift(
    collection: Collection, labelling: Labelling, answers: Mapping[int, Any]
) -> tuple[dict[int, Any], list[str]]:
    """The values to store, and why each of the other answers cannot be, naming its subject."""
    subjects = labelling.subjects(collection)
    found = sum(subjects.filter(pk__in=batch).count() for batch in batches(list(answers)))
    if found < len(answers):
        raise InputError(f"A {labelling.subject} is not in this collection, or has been deleted.")
    clean, values, faults = labelling.cleaner(collection), {}, {}
    for pk, answer in answers.items():
        try:
            labelling.check(pk, value := clean(answer))
            values[pk] = value
        except InputError as fault:
            faults[pk] = str(fault)
    if len(answers) == 1:
        return values, list(faults.values())
    faulty = subjects.in_bulk(list(faults))
    return values, [f"“{faulty.get(pk)}”: {fault}" for pk, fault in faults.items()]


@transaction.atomic
def review(
    collection: Collection,
    labelling: Labelling,
    answers: Mapping[int, Any],
    *,
    by: User,
    seen: int | None = None,
) -> Change:
    """All of the answers, or none."""
    if not answers:
        raise InputError(f"Choose at least one {labelling.subject}.")
    collection.lock()
    values, faults = sift(collection, labelling, answers)
    if faults:
        raise InputError(faults[0])
    if seen is not None:
        _refuse_if_changed_since(collection, labelling, values, seen, by)
    summary = labelling.summary(collection, values)
    change = Change(origin=Origin.REVIEWED, made_by=by, summary=summary)
    record(collection, labelling, change, values)
    return change


def record(
    collection: Collection, labelling: Labelling, change: Change, values: Mapping[int, Any]
) -> None:
    """Save the change, and add these clean values. The caller holds the collection's lock."""
    change.collection, change.analysis = collection, labelling.key
    change.save()
    for batch in batches(list(values)):
        Label.objects.bulk_create(
            Label(change=change, value=values[pk], **{f"{labelling.subject}_id": pk})
            for pk in batch
        )
        labelling.refresh(collection, batch)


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
    for batch in batches(list(change.labels.values_list(f"{labelling.subject}_id", flat=True))):
        labelling.refresh(collection, batch)
    take_back_details(change)
    labelling.undone(collection, change)


def _refuse_if_changed_since(
    collection: Collection, labelling: Labelling, values: Mapping[int, Any], seen: int, by: User
) -> None:
    """Whoever made the newer label: a page in one's own other tab is as stale as any."""
    for batch in batches(list(values)):
        for pk, current in current_values(labelling, batch).items():
            for field, value in labelling.fields_of(values[pk]).items():
                said = current.get(field)
                if said and said.change.pk > seen and said.value != value:
                    author = said.change.made_by or capfirst(said.change.author)
                    who = "You have" if author == by else f"{author} has"
                    raise ChangedMeanwhileError(
                        f"{who} just {said.change.origin} "
                        f"“{labelling.subjects(collection).get(pk=pk)}”: "
                        f"{labelling.describe(labelling.value_of({field: said.value}))}. "
                        "Nothing was changed. Check it, and answer again.",
                        pk,
                    )
