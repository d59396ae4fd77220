"""Accepting findings, and taking that back. Only those that are named change."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction
from django.utils import timezone

from engine.errors import InputError
from webapp.accounts.models import User
from webapp.batching import batches
from webapp.collections.models import Collection
from webapp.documents.models import note_revision
from webapp.findings.models import State

NOTE_LENGTH = 1000
MOST_AT_ONCE = 5000


@dataclass(frozen=True)
class Settled:
    """The ids that were named, by what became of them."""

    changed: list[int] = field(default_factory=list)
    # Someone was quicker, and their note stands.
    already: list[int] = field(default_factory=list)
    mended: list[int] = field(default_factory=list)


def accept(collection: Collection, ids: Sequence[int], note: str, by: User) -> Settled:
    now = timezone.now()
    return _settle(collection, ids, State.ACCEPTED, accepted_by=by, note=note, settled_at=now)


def reopen(collection: Collection, ids: Sequence[int]) -> Settled:
    return _settle(collection, ids, State.OPEN, accepted_by=None, note="", settled_at=None)


@transaction.atomic
def _settle(collection: Collection, ids: Sequence[int], wanted: State, **values: Any) -> Settled:
    settled, named = Settled(), sorted(set(ids))
    states: dict[int, str] = {}
    # First, since whoever records findings also locks their document before them.
    to_change = collection.findings.exclude(document=None).exclude(state__in=[wanted, State.MENDED])
    note_revision(
        document_id
        for batch in batches(named)
        for document_id in to_change.filter(pk__in=batch).values_list("document", flat=True)
    )
    for batch in batches(named):
        locked = collection.findings.select_for_update().filter(pk__in=batch)
        states.update(locked.values_list("pk", "state"))
    if len(states) < len(named):
        raise InputError(
            "Some of these findings are not in this collection: their document may have been "
            "deleted. Nothing has been changed."
        )
    left_alone = {wanted.value: settled.already, State.MENDED.value: settled.mended}
    for pk, state in states.items():
        left_alone.get(state, settled.changed).append(pk)
    for batch in batches(settled.changed):
        collection.findings.filter(pk__in=batch).update(state=wanted, **values)
    return settled
