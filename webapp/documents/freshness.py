"""Finds the results whose inputs have changed, and has them redone.

A result stores its inputs as one short text, which a query can put together anew. Whatever changes
an input calls `recheck`, so that the supervisor need not look at every document.
"""

import hashlib
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import ClassVar

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, Expression, F, OuterRef, Q, QuerySet, TextField, Value
from django.db.models.functions import Concat

from webapp.batching import BATCH, batches
from webapp.collections.models import Collection
from webapp.documents.analyses import (
    OF_DOCUMENT,
    AnalysisTask,
    documents_of,
    is_asked_again,
    results_by_key,
)
from webapp.documents.models import Document, Recheck
from webapp.runs.lifecycle import start_run
from webapp.runs.models import ACTIVE, UNSUCCESSFUL, Item, Run, RunState
from webapp.runs.tasks import Computed, NewItem

TITLE = "Bringing results up to date"
DOCUMENTS_A_RUN = 500


def recipe(extractor_version: int, model_checksum: str) -> str:
    return f"{extractor_version}.{model_checksum[:12]}"


@cache
def file_checksum(shipped: Path) -> str:
    return hashlib.sha256(shipped.read_bytes()).hexdigest()


class DocumentTask(AnalysisTask[Computed]):
    """Gives each document one row of results, whose `model` is empty until it has been analysed."""

    subjects = OF_DOCUMENT
    # What a document calls that row.
    result: ClassVar[str]
    # The lookups, from a document, of the other results that it reads.
    reads: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def recipe(cls, collection: Collection) -> str:
        """Of its extractor and model."""
        raise NotImplementedError

    @classmethod
    def inputs(cls, collection: Collection) -> Expression:
        read = (part for lookup in ("text_digest", *cls.reads) for part in (Value(" "), F(lookup)))
        return Concat(Value(cls.recipe(collection)), *read, output_field=TextField())

    @classmethod
    def stale(cls, collection: Collection, documents: QuerySet[Document]) -> QuerySet[Document]:
        analysed = documents.filter(**{f"{cls.result}__model__gt": ""})
        # A result from before layers was made from OCR that has not been done again yet.
        analysed = analysed.exclude(**{f"{cls.result}__inputs": ""}, awaits_opening=True)
        return analysed.filter(~Q(**{f"{cls.result}__inputs": cls.inputs(collection)}))

    def inputs_of(self, document: Document) -> str:
        """Take these before reading what they stand for, and store them with the result."""
        documents = Document.objects.filter(pk=document.pk)
        return documents.values_list(self.inputs(document.collection), flat=True).get()

    def recheck_unless(self, document: Document, inputs: str) -> None:
        """They may have changed while the result was being computed."""
        if self.inputs_of(document) != inputs:
            recheck([document.pk])

    def plan(self, run: Run) -> Iterator[NewItem]:
        documents = documents_of(run)
        if is_refresh(run):
            documents = self.stale(run.collection, documents)
        elif not is_asked_again(run, self):
            fresh = {f"{self.result}__inputs": self.inputs(run.collection)}
            analysed = documents.filter(**fresh, **{f"{self.result}__model__gt": ""})
            documents = documents.exclude(pk__in=analysed.values("pk"))
        for document_id, name in documents.values_list("id", "name"):
            yield NewItem(name, {"document": document_id})


def is_refresh(run: Run) -> bool:
    """Such a run leaves alone the documents that have no result yet."""
    return "documents" in run.options


def recheck(document_ids: Iterable[int], *, is_urgent: bool = True) -> None:
    """What is not urgent is redone in the background."""
    rows = [Recheck(document_id=pk, is_urgent=is_urgent) for pk in document_ids]
    Recheck.objects.bulk_create(rows, batch_size=BATCH)


def stale_among(collection: Collection, documents: QuerySet[Document]) -> dict[str, set[int]]:
    """By analysis. A document keeps its results until it has its layers."""
    ready = documents.exclude(text_digest="")
    return {
        key: set(results.stale(collection, ready).values_list("pk", flat=True))
        for key, results in results_by_key().items()
        if results.stale
    }


def refresh_stale() -> None:
    waiting = Recheck.objects.filter(document__collection__is_hidden=False)
    lanes = waiting.values_list("document__collection", "is_urgent").distinct()
    for collection_id, is_urgent in list(lanes.order_by("-is_urgent")):
        lane = _refreshes(collection_id).filter(is_background=not is_urgent)
        if not is_urgent and _is_analysing_an_upload(collection_id):
            continue
        if not lane.filter(state__in=ACTIVE).exists():
            _refresh(Collection.objects.get(pk=collection_id), is_urgent)


def _is_analysing_an_upload(collection_id: int) -> bool:
    """Its later stages do what its earlier ones make due, and an idle worker would do it twice."""
    runs = Run.objects.filter(collection=collection_id, state__in=ACTIVE, is_open=False)
    return runs.filter(upload__isnull=False, is_paused=False).exists()


@transaction.atomic
def _refresh(collection: Collection, is_urgent: bool) -> None:
    collection.lock()
    waiting = Recheck.objects.filter(document__collection=collection, is_urgent=is_urgent)
    first = list(waiting.order_by("pk").values_list("document", flat=True)[:DOCUMENTS_A_RUN])
    # What is done at once need not be done in the background too.
    settled = Recheck.objects.filter(document__in=first, is_urgent__in={is_urgent, False})
    taken = dict(settled.values_list("pk", "document"))
    for batch in batches(list(taken)):
        Recheck.objects.filter(pk__in=batch).delete()
    stale = stale_among(collection, collection.documents.filter(pk__in=set(taken.values())))
    if not (ids := sorted(set().union(*stale.values()))):
        return
    # Each correction starts one, and only those that went wrong are worth listing.
    _refreshes(collection.pk).filter(~_has_failures(), state=RunState.FINISHED).delete()
    start_run(
        collection,
        TITLE,
        # Also those that are fresh for now, since an earlier stage may outdate them.
        [results_by_key()[key].task for key in stale],
        by=None,
        options={"documents": ids, "version": settings.VERSION},
        is_background=not is_urgent,
    )


def recheck_everything() -> None:
    """For what a new release has outdated. What it has failed at is left to “Retry”."""
    for collection in Collection.objects.filter(is_hidden=False):
        stale = set().union(*stale_among(collection, collection.documents.all()).values())
        runs = _refreshes(collection.pk).filter(options__version=settings.VERSION)
        unfinished = runs.filter(_has_failures() | ~Q(state=RunState.FINISHED))
        for options in unfinished.values_list("options", flat=True):
            stale.difference_update(options["documents"])
        noted = Recheck.objects.filter(document__collection=collection)
        recheck(sorted(stale - set(noted.values_list("document", flat=True))), is_urgent=False)


def _refreshes(collection_id: int) -> QuerySet[Run]:
    return Run.objects.filter(collection=collection_id, title=TITLE, options__has_key="documents")


def _has_failures() -> Exists:
    return Exists(Item.objects.filter(stage__run=OuterRef("pk"), state__in=UNSUCCESSFUL))
