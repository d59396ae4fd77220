"""Takes what a file says of its subjects as one change, and tells what became of each."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction

from webapp.accounts.models import User
from webapp.collections.models import Collection
from webapp.documents.tables import TableOutcome
from webapp.labels.changes import Said, batches, current_values, record
from webapp.labels.details import new_details, set_details
from webapp.labels.labellings import Labelling
from webapp.labels.models import Change, Origin
from webapp.ui.templatetags.ui import counted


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


@transaction.atomic
def import_labels(
    collection: Collection,
    labelling: Labelling,
    given: Mapping[int, Given],
    outcome: TableOutcome,
    *,
    by: User | None,
    source: str,
) -> Change | None:
    """Only what is new is recorded, so an export that comes back unedited changes nothing."""
    collection.lock()
    subjects = labelling.subjects(collection)
    present = {
        pk
        for batch in batches(list(given))
        for pk in subjects.filter(pk__in=batch).values_list("pk", flat=True)
    }
    details = new_details(
        {one.document_id: one.details for pk, one in given.items() if one.details and pk in present}
    )
    regrouped = {detail.document_id for detail in details}
    values, taken = {}, 0
    for batch in batches(list(given)):
        current = current_values(labelling, batch)
        for pk in batch:
            one = given[pk]
            if pk not in present:
                outcome.problems.append(f"{one.where}: its {labelling.subject} has been deleted.")
                continue
            new, overruled = _sorted_out(labelling, one, current.get(pk, {}))
            outcome.problems += overruled
            if new:
                values[pk] = labelling.value_of(new)
            if new or (one.details and one.document_id in regrouped):
                taken += 1
            elif not overruled:
                outcome.unchanged += 1
    outcome.taken += taken
    if not taken:
        return None
    summary = (
        counted(taken, labelling.subject) if details else labelling.summary(collection, values)
    )
    change = Change(origin=Origin.IMPORTED, made_by=by, source=source, summary=summary)
    record(collection, labelling, change, values)
    set_details(change, details)
    return change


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
                f"{said.change.made_by or 'a former member'}, which stays: "
                f"{labelling.describe(labelling.value_of({name: said.value}))}."
            )
        else:
            new[name] = value
    return new, overruled
