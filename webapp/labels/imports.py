"""Takes what a file says of its subjects as one change, and tells what became of each."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction

from engine.errors import InputError
from webapp.batching import batches
from webapp.collections.models import Collection
from webapp.documents.tables import TableOutcome
from webapp.labels.changes import Said, current_values, record, standing_labels
from webapp.labels.details import new_details, replaced_details, set_details
from webapp.labels.labellings import Labelling
from webapp.labels.models import Change, Origin
from webapp.ui.templatetags.ui import counted

OUTDATED = (
    "a later import has replaced a value of this export, and stays. To go back, undo that import."
)


@dataclass
class Given:
    """All that an import says of one subject."""

    # Where it was said, for a message: a line, a file or a folder.
    where: str
    document_id: int
    # Clean values, by the labelling's fields.
    fields: dict[str, Any] = field(default_factory=dict)
    # Its document's group or catalogue id.
    details: dict[str, str] = field(default_factory=dict)


def import_labels(
    collection: Collection,
    labelling: Labelling,
    given: Mapping[int, Given],
    outcome: TableOutcome,
    change: Change,
) -> None:
    """Only what is new is recorded, so an export that comes back unedited changes nothing.

    The `change` is saved once it has something. It grows by a batch a transaction, so that other
    writers never wait long; interrupted, it says how much it has, and the same file completes it.
    """
    change.origin = Origin.IMPORTED
    for batch in batches(list(given)):
        with transaction.atomic():
            collection.lock()
            if change.pk and not collection.label_changes.filter(pk=change.pk, is_undone=False):
                raise InputError("This import has been undone while it was under way.")
            _take(collection, labelling, {pk: given[pk] for pk in batch}, outcome, change)


def _take(
    collection: Collection,
    labelling: Labelling,
    given: dict[int, Given],
    outcome: TableOutcome,
    change: Change,
) -> None:
    present = labelling.subjects(collection).filter(pk__in=given).values_list("pk", flat=True)
    for pk in sorted(given.keys() - set(present)):
        outcome.problems.append(f"{given.pop(pk).where}: its {labelling.subject} has been deleted.")
    current, values = current_values(labelling, list(given)), {}
    outdated = _drop_outdated(labelling, given, current) if outcome.is_of_export else set()
    outcome.problems += [f"{given[pk].where}: {OUTDATED}" for pk in sorted(outdated)]
    details = new_details({one.document_id: one.details for one in given.values() if one.details})
    redescribed = {detail.document_id for detail in details}
    for pk, one in given.items():
        new, overruled = _sorted_out(labelling, one, current.get(pk, {}))
        outcome.problems += overruled
        if new:
            values[pk] = labelling.value_of(new)
        if new or (one.details and one.document_id in redescribed):
            outcome.taken += 1
        elif not overruled and pk not in outdated:
            outcome.unchanged += 1
    if values or details:
        is_one_label = outcome.taken == 1 and not details
        many = counted(outcome.taken, labelling.subject)
        change.summary = labelling.summary(collection, values) if is_one_label else many
        record(collection, labelling, change, values)
        set_details(change, details)


def _drop_outdated(
    labelling: Labelling, given: Mapping[int, Given], current: Mapping[int, Mapping[str, Said]]
) -> set[int]:
    """Last week's export must not take back this week's imports. Gives the subjects concerned."""
    outdated = set()
    for label in standing_labels(labelling, list(given)):
        pk = label.subject_id
        for name, value in labelling.fields_of(label.value).items():
            said, fields = current.get(pk, {}).get(name), given[pk].fields
            is_replaced = said and not said.is_reviewed and said.value != value
            if is_replaced and name in fields and fields[name] == value:
                del fields[name]
                outdated.add(pk)
    replaced = replaced_details({one.document_id for one in given.values()})
    for pk, one in given.items():
        for name, value in list(one.details.items()):
            if (one.document_id, name, value) in replaced:
                del one.details[name]
                outdated.add(pk)
    return outdated


def _sorted_out(
    labelling: Labelling, given: Given, current: Mapping[str, Said]
) -> tuple[dict[str, Any], list[str]]:
    """The fields that are new, and a message for each that a review overrules."""
    new, overruled = {}, []
    for name, value in given.fields.items():
        said = current.get(name)
        if said and labelling.repeats(value, said.value):
            continue
        if said and said.is_reviewed:
            overruled.append(
                f"{given.where}: overruled by the review of "
                f"{said.change.author}, which stays: "
                f"{labelling.describe(labelling.value_of({name: said.value}))}."
            )
        else:
            new[name] = value
    return new, overruled
