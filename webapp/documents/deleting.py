"""Deleting many documents as one batch, and restoring that batch.

Each document has its own entry in the bin and its own short transaction. More than a request can
do in a moment are left to a run, which shows its progress and survives an interruption.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from django.db import transaction
from django.urls import reverse

from engine.errors import InputError
from webapp.accounts.models import User
from webapp.collections import bin
from webapp.collections.models import Collection, Deletion
from webapp.documents.models import Document
from webapp.runs.leases import is_held
from webapp.runs.lifecycle import add_items, cancel_run, close_run, start_run
from webapp.runs.models import ACTIVE, RETRYABLE, Item, Run
from webapp.runs.tasks import NewItem, Task, Workbench
from webapp.ui.templatetags.ui import counted

# A screen of the list is done at once, even with no worker running or the disk full.
AT_ONCE = 50
DOCUMENTS_AN_ITEM = 25
NONE_LEFT = "None of those documents is in the bin any more."


@dataclass(frozen=True)
class Batch:
    key: str
    # How many documents have been dealt with, or will be by the run.
    count: int
    run: Run | None = None
    # Why each of the others was not.
    problems: Sequence[str] = ()


def delete_documents(collection: Collection, ids: Sequence[int], *, by: User) -> Batch:
    key = bin.new_batch()
    if len(ids) > AT_ONCE:
        return Batch(key, len(ids), _start(collection, DeleteDocuments, ids, key, by))
    return Batch(key, sum(_delete(collection, pk, key, by) for pk in ids))


def restore_documents(collection: Collection, key: str, *, by: User) -> Batch:
    """Also stops a deletion that is still under way."""
    if not bin.is_batch(key):
        raise InputError(NONE_LEFT)
    with transaction.atomic():
        collection.lock()
        collection.lock_work()
        runs = collection.runs.filter(options__batch=key)
        deleting = runs.filter(stages__task_name=DeleteDocuments.name).first()
        if deleting:
            _stop_for_good(deleting)
        entries = collection.deletions.restorable().of_batch(key)
        ids = list(entries.values_list("pk", flat=True))
        if not ids and not (deleting and deleting.is_active):
            raise InputError(NONE_LEFT)
        if restoring := runs.filter(state__in=ACTIVE).first():
            return Batch(key, len(ids), restoring)
        if len(ids) > AT_ONCE:
            return Batch(key, len(ids), _start(collection, RestoreDocuments, ids, key, by))
    refusals = [_restore(collection, pk) for pk in ids]
    return Batch(key, refusals.count(""), problems=list(filter(None, refusals)))


def _stop_for_good(run: Run) -> None:
    """An editor may resume a run, but must not thereby delete what an owner chose to keep."""
    if run.is_active:
        cancel_run(run)
    Item.objects.filter(stage__run=run, state__in=RETRYABLE).delete()


@transaction.atomic
def _start(
    collection: Collection, task: type["BatchTask"], ids: Sequence[int], key: str, by: User
) -> Run:
    run = start_run(
        collection,
        f"{task.verb} {len(ids):,} documents",
        [task],
        by=by,
        options={"batch": key},
        result_url=reverse("documents:index", args=[collection.pk]),
        is_open=True,
    )
    starts = range(0, len(ids), DOCUMENTS_AN_ITEM)
    shares = ((start, ids[start : start + DOCUMENTS_AN_ITEM]) for start in starts)
    items = (NewItem(f"Documents {n + 1:,} to {n + len(own):,}", {"ids": own}) for n, own in shares)
    add_items(run.stages.get(), items)
    close_run(run)
    return run


@transaction.atomic
def _delete(
    collection: Collection,
    document_id: int,
    key: str,
    by: User | None,
    is_wanted: Callable[[], bool] = lambda: True,
) -> bool:
    """Whether it was still there."""
    collection.lock()
    collection.lock_work()
    document = collection.documents.filter(pk=document_id).first()
    if document is None or not is_wanted():
        return False
    bin.delete(document, by=by, batch=key)
    return True


def _restore(collection: Collection, deletion_id: int) -> str:
    """Why it stays in the bin, if it does."""
    entry = collection.deletions.filter(pk=deletion_id)
    try:
        with suppress(Deletion.DoesNotExist):
            bin.restore(entry.get())
    except InputError as refusal:
        # Unless someone else has just restored it.
        return "".join(f"“{one}”: {refusal}" for one in entry)
    return ""


class BatchTask(Task[None]):
    """Works in `compute`: the bin takes the collection's lock, which goes before any run's."""

    verb: ClassVar[str]

    def plan(self, run: Run) -> Iterable[NewItem]:
        """The items are added as the run starts."""
        return ()

    def store(self, item: Item, computed: None) -> None:
        """Each document has been stored by itself."""


class DeleteDocuments(BatchTask):
    name = "documents.delete"
    verb = "Deleting"
    label = f"Deleting, in lots of {DOCUMENTS_AN_ITEM}"
    subjects = {"ids": (Document, "pk")}

    def compute(self, item: Item, workbench: Workbench) -> None:
        run = item.stage.run
        for pk in item.data["ids"]:
            _delete(
                run.collection, pk, run.options["batch"], run.started_by, partial(is_held, item)
            )


class RestoreDocuments(BatchTask):
    name = "documents.restore"
    verb = "Restoring"
    label = f"Restoring, in lots of {DOCUMENTS_AN_ITEM}"

    def compute(self, item: Item, workbench: Workbench) -> None:
        collection = item.stage.run.collection
        if refused := sum(bool(_restore(collection, pk)) for pk in item.data["ids"]):
            # Without their names, which would outlive their erasure here.
            stay = counted(refused, "document stays,documents stay")
            raise InputError(f"{stay} in the bin. “Restore” beside each of them there says why.")
