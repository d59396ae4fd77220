"""Rereading as background work."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse

from engine.audit.rereading import Gain, Rereading, ScannedPage, draw_sample, reread
from engine.errors import InputError, ServerError
from engine.sandbox import Limits, SandboxError
from engine.text.packing import Packed
from engine.text.tesseract import how_to_install
from webapp.accounts.models import User
from webapp.audit.models import PageQuality, VolumeGain
from webapp.audit.rereading import candidates
from webapp.audit.rereading.candidates import Scope, open_pages
from webapp.audit.tallies import recount
from webapp.batching import in_batches
from webapp.collections.models import Collection
from webapp.collections.options import installed_tesseract
from webapp.documents.analyses import OF_DOCUMENT, document_of
from webapp.documents.models import Page, original_path
from webapp.documents.page_items import Span
from webapp.runs.lifecycle import add_items, start_run
from webapp.runs.models import ACTIVE, Item, Run
from webapp.runs.tasks import NewItem, Task, Workbench
from webapp.text import layers
from webapp.text.layers import NewLayer
from webapp.text.reading import obstacle_to_ocr

# Enough for the estimates to learn from each other, and little to lose to an interruption.
PAGES_AN_ITEM = 8
LIMITS = Limits(time_s=3600)
NOTHING_TO_SAMPLE = (
    "No volume here needs a sample. Each has had one, is estimated at under 1% errors, "
    "or has no delivered OCR that can be judged and replaced."
)
NOTHING_TO_READ = "No volume here is known to gain from new OCR. Reread a sample first."


class Compared(NamedTuple):
    # By the id of the layer that each was compared with.
    rereadings: dict[int, Rereading]
    # The collection's setting at the time.
    language: str


def obstacle_to_rereading(collection: Collection) -> str:
    """As a sentence, or empty."""
    if obstacle := obstacle_to_ocr(collection):
        return f"{obstacle}."
    tesseract, language = installed_tesseract(), collection.ocr_language
    missing = tesseract.lacking(language) if tesseract and language else ""
    return f"{how_to_install(missing)}." if missing else ""


def _compare(
    collection: Collection, pages: QuerySet[PageQuality], workbench: Workbench
) -> Compared:
    # Neither is the pages' fault, so the item can be tried again once that is put right.
    if obstacle := obstacle_to_rereading(collection):
        raise ServerError(obstacle)
    rows, language = list(pages.select_related("page", "layer")), collection.ocr_language
    scanned = [
        ScannedPage(original_path(str(row.page.original_id)), row.page.index, row.layer.unpacked())
        for row in rows
    ]
    found = workbench.call(reread, scanned, installed_tesseract(), language)
    return Compared({row.layer_id: one for row, one in zip(rows, found, strict=True)}, language)


class SampleAgain(Task[Compared]):
    name = "audit.sample_again"
    label = "Rereading a sample of each volume"
    limits = LIMITS
    is_long = True
    subjects = OF_DOCUMENT

    def plan(self, run: Run) -> Iterable[NewItem]:
        volumes = candidates.unsampled(run.collection, run.options).values_list("pk", "name")
        return (NewItem(name, {"document": pk}) for pk, name in volumes.iterator())

    def compute(self, item: Item, workbench: Workbench) -> Compared:
        document = document_of(item)
        # Another run may have come to it first.
        pages = open_pages(document.collection).filter(document=document, document__gain=None)
        numbers = draw_sample(
            {number: cer or 0 for number, cer in pages.values_list("number", "cer")}
        )
        return _compare(document.collection, pages.filter(number__in=numbers), workbench)

    def store(self, item: Item, computed: Compared) -> None:
        document = layers.lock(document_of(item))
        pages = open_pages(document.collection).filter(document=document)
        still_open = pages.filter(layer__in=computed.rereadings).count()
        is_current = (still_open, document.collection.ocr_language) == (
            len(computed.rereadings),
            computed.language,
        )
        if is_current and (gain := Gain.of(list(computed.rereadings.values()))):
            VolumeGain.objects.update_or_create(document=document, defaults=asdict(gain))


class ReadAgain(Task[Compared | None]):
    name = "audit.read_again"
    label = "Reading again the volumes that would gain"
    limits = LIMITS
    is_long = True
    subjects = OF_DOCUMENT | {"pages": (Page, "pk")}

    def plan(self, run: Run) -> Iterator[NewItem]:
        gaining = candidates.worthwhile(run.collection, run.options)
        for pk, name in list(gaining.values_list("pk", "document__name")):
            pages = open_pages(run.collection).filter(document=pk).values_list("pk", "number")
            for batch in in_batches(pages, PAGES_AN_ITEM):
                yield _item(pk, name, batch)

    def compute(self, item: Item, workbench: Workbench) -> Compared | None:
        """None if the pages are to be tried one by one."""
        try:
            return _compare(document_of(item).collection, _pages_of(item), workbench)
        except (InputError, SandboxError):
            if len(item.data["pages"]) == 1:
                raise
            return None

    def store(self, item: Item, computed: Compared | None) -> None:
        document = layers.lock(document_of(item))
        if computed is None:
            pages = _pages_of(item).values_list("pk", "number")
            add_items(item.stage, [_item(document.pk, document.name, [page]) for page in pages])
            return
        still_open = _pages_of(item).filter(layer__in=computed.rereadings)
        new = [
            NewLayer(pk, Packed.of(one.layer), compared_with=old, is_better=one.after is not None)
            for pk, old in still_open.values_list("pk", "layer")
            # A rough reading in another language is worth nothing beside the delivered text.
            if not (one := computed.rereadings[old]).layer.missing_language
        ]
        if new:
            layers.add_layers(document, new)
            recount([document.pk])
        # Even if no page was better, what its sample foretold has now been tried.
        VolumeGain.objects.filter(document=document).delete()


def _item(document_id: int, name: str, pages: Sequence[tuple[int, int]]) -> NewItem:
    ids, numbers = zip(*pages, strict=True)
    span = Span(name, numbers[0], numbers[-1], ids)
    return NewItem(str(span), {"document": document_id, "pages": list(ids)})


def _pages_of(item: Item) -> QuerySet[PageQuality]:
    document = document_of(item)
    return open_pages(document.collection).filter(document=document, pk__in=item.data["pages"])


def rereading_runs(collection: Collection) -> QuerySet[Run]:
    return collection.runs.filter(stages__task_name__in=[SampleAgain.name, ReadAgain.name])


def under_way(collection: Collection, task: type[Task], scope: Scope) -> Run | None:
    """A run of this task, for these volumes or for all."""
    runs = collection.runs.filter(state__in=ACTIVE, stages__task_name=task.name)
    return next((run for run in runs if run.options in (scope, {})), None)


def start_sample(collection: Collection, scope: Scope, by: User) -> Run:
    """Of each volume that lacks one. No page's text changes. Raises InputError."""
    volumes = candidates.unsampled(collection, scope)
    return _start(collection, SampleAgain, scope, by, volumes, NOTHING_TO_SAMPLE)


def start_reading_again(collection: Collection, scope: Scope, by: User) -> Run:
    """Of the volumes whose samples gained. Raises InputError."""
    volumes = candidates.worthwhile(collection, scope)
    return _start(collection, ReadAgain, scope, by, volumes, NOTHING_TO_READ)


@transaction.atomic
def _start(
    collection: Collection, task: type[Task], scope: Scope, by: User, due: QuerySet, if_none: str
) -> Run:
    """Or give the run that is already doing it."""
    collection.lock()
    if run := under_way(collection, task, scope):
        return run
    if obstacle := obstacle_to_rereading(collection):
        raise InputError(obstacle)
    if not due.exists():
        raise InputError(if_none)
    return start_run(
        collection,
        task.label,
        [task],
        by=by,
        options=dict(scope),
        result_url=reverse("audit:rereading", args=[collection.pk]),
        is_background=True,
    )
