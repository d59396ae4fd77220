"""Deleting, restoring and erasing, for pages and the API alike."""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import timedelta
from typing import Any
from uuid import uuid4

from django.db import transaction
from django.db.models import Count, ForeignObjectRel, Model, QuerySet
from django.db.models.fields.json import KT
from django.utils import timezone

from engine.errors import InputError
from webapp.accounts.models import User
from webapp.batching import in_batches
from webapp.collections.binnable import (
    Pupil,
    binnable_for,
    binnable_named,
    pupil_finders,
    references_to,
)
from webapp.collections.models import Collection, Deletion, Erasure
from webapp.parts import parts

logger = logging.getLogger(__name__)

KEPT = timedelta(days=30)
# Erasing keeps SQLite's other writers waiting, so a large collection goes a little at a time.
DOCUMENTS_A_STEP = 20
# SQLite takes 32,766 parameters, and each query means opening every model's file.
IDS_A_QUERY = 30_000


@transaction.atomic
def delete(thing: Model, *, by: User | None, batch: str = "") -> Deletion:
    """Put the thing in the bin, and stop the work on it. A `batch` can be restored as one."""
    kind = binnable_for(thing)
    collection = kind.collection_of(thing)
    collection.lock()
    collection.lock_work()
    fresh = kind.model._default_manager.filter(pk=thing.pk).first()
    if fresh is None or kind.collection_of(fresh).is_hidden:
        raise InputError(f"“{thing}” has already been deleted.")
    is_whole = isinstance(fresh, Collection)
    deletion = Deletion(
        collection=collection,
        holder=collection if is_whole else Collection.objects.create(name="Bin", is_hidden=True),
        kind=kind.key,
        thing_id=fresh.pk,
        name=kind.name_of(fresh),
        notes={"batch": batch} if batch else {},
        deleted_by=by,
        expires_at=timezone.now() + KEPT,
    )
    kind.put_away(fresh, deletion)
    for reference in references_to(kind.model):
        reference.cut(deletion)
    _tell((part.put_away for part in parts()), fresh, deletion)
    deletion.save()
    return deletion


def new_batch() -> str:
    # With its hyphens, since SQLite would read digits alone as a number in JSON.
    return str(uuid4())


def is_batch(text: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-f-]{36}", text))


def batches_among(shown: Sequence[Deletion], entries: QuerySet[Deletion]) -> dict[int, Any]:
    """By the first shown entry of each batch of several, its `batch` and its `count` of entries."""
    batched = entries.filter(notes__has_key="batch").annotate(batch=KT("notes__batch"))
    own = batched.filter(pk__in=[one.pk for one in shown]).order_by("pk")
    if not (first := dict(own.values_list("batch", "pk"))):
        return {}
    counts = batched.order_by().values("batch").annotate(count=Count("pk")).filter(count__gt=1)
    return {first[one["batch"]]: one for one in counts if one["batch"] in first}


@transaction.atomic
def restore(deletion: Deletion) -> Any:
    """Put the thing back as it was, take up the work that was stopped, and return it."""
    collection, name = deletion.collection, deletion.name
    collection.lock()
    collection.lock_work()
    if not collection.deletions.restorable().select_for_update().filter(pk=deletion.pk):
        raise InputError(f"“{name}” is no longer in the bin.")
    kind = binnable_named(deletion.kind)
    things = kind.model._default_manager
    kind.bring_back(things.get(pk=deletion.thing_id), deletion)
    if not deletion.is_of_collection:
        _move_everything(deletion.holder, collection)
    for reference in references_to(kind.model):
        reference.mend(deletion)
    thing = things.get(pk=deletion.thing_id)
    _tell((part.brought_back for part in parts()), thing, deletion)
    Deletion.objects.filter(pk=deletion.pk).delete()
    if not deletion.is_of_collection:
        Collection.objects.filter(pk=deletion.holder_id).delete()
    return thing


def _tell(
    hooks: Iterable[Mapping[type[Model], Callable]], thing: Model, deletion: Deletion
) -> None:
    for model, hook in (pair for by_model in hooks for pair in by_model.items()):
        if isinstance(thing, model):
            hook(thing, deletion)


def _move_everything(holder: Collection, collection: Collection) -> None:
    for relation in Collection._meta.get_fields(include_hidden=True):
        if isinstance(relation, ForeignObjectRel) and relation.field.name == "collection":
            rows = relation.related_model._base_manager
            rows.filter(collection=holder).update(collection=collection)


def learned_from(collection: Collection, kind: str, ids: Sequence[int]) -> list[Pupil]:
    """The models that have learned from any of these things, and would outlive them."""
    finders = pupil_finders(binnable_named(kind).model) if ids else []
    shares = list(in_batches(ids, IDS_A_QUERY))
    found = (find(collection.with_holders(), share) for find in finders for share in shares)
    return list(dict.fromkeys(pupil for pupils in found for pupil in pupils))


def learned_from_deleted(deletions: QuerySet[Deletion]) -> list[Pupil]:
    """The same for entries of one bin, without the models that are among them."""
    entries = list(deletions.defer("notes"))
    ids = defaultdict(list)
    for entry in entries:
        ids[entry.kind].append(entry.thing_id)
    found = [one for kind in ids for one in learned_from(entries[0].collection, kind, ids[kind])]
    holders = {entry.holder_id for entry in entries}
    return [one for one in found if one.collection_id not in holders]


def give_up(deletions: QuerySet[Deletion]) -> None:
    """Take these out of the bin for good. Erasing may take minutes, so housekeeping does it."""
    deletions.update(expires_at=timezone.now())


def erase_expired() -> None:
    """Remove the rows. Each thing leaves an `Erasure`, by which its traces and files follow."""
    for deletion in Deletion.objects.filter(expires_at__lte=timezone.now()).order_by("pk"):
        try:
            _erase(deletion)
        except Exception:
            logger.exception(
                "Could not erase entry %s of the bin; it will be tried again", deletion.pk
            )


def _erase(deletion: Deletion) -> None:
    for inner in Deletion.objects.filter(collection=deletion.holder_id).exclude(pk=deletion.pk):
        _erase(inner)
    while _erase_some(deletion):
        pass


@transaction.atomic
def _erase_some(deletion: Deletion) -> bool:
    """Whether any is left."""
    # It may have been restored at the last moment, or erased by another machine.
    if not Deletion.objects.select_for_update().filter(pk=deletion.pk):
        return False
    # What lies in another thing's holder goes with that, before its own time.
    given_up_at = min(deletion.expires_at, timezone.now())
    documents = deletion.holder.documents
    if not deletion.is_of_collection or not documents.exists():
        kind = binnable_named(deletion.kind)
        for thing in kind.model._default_manager.filter(pk=deletion.thing_id):
            kind.erase(thing, deletion)
        Erasure.objects.create(collection=deletion.home(), given_up_at=given_up_at)
        deletion.holder.delete()
        return False
    documents.filter(
        pk__in=list(documents.values_list("pk", flat=True)[:DOCUMENTS_A_STEP])
    ).delete()
    return True
