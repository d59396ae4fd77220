"""OCR as work: the opening pages within an upload, and all the others in the background."""

from collections.abc import Iterable
from typing import Any

from django.db import connection, transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet, TextField, Value
from django.db.models.functions import Cast, Concat, JSONObject
from django.urls import reverse

from engine.sandbox import Limits
from engine.text.documents import FRONT_PAGES
from engine.text.layer import Source
from engine.text.packing import Packed
from webapp.accounts.models import User
from webapp.batching import batches
from webapp.collections.models import Collection, Deletion, OcrPages
from webapp.documents.analyses import (
    OF_DOCUMENT,
    AnalysisTask,
    active_runs,
    document_of,
    documents_of,
)
from webapp.documents.models import Document, Page
from webapp.runs.lifecycle import cancel_run, start_run
from webapp.runs.models import ACTIVE, Item, ItemState, Run
from webapp.runs.tasks import NewItem, Task, Workbench
from webapp.text import reading
from webapp.text.models import TextLayer, UnreadPage

TITLE = "Reading pages in the background"
# The first half of an advisory lock's key, whose second is a collection.
STARTING = 1


def unprepared(collection: Collection, documents: QuerySet[Document]) -> QuerySet[Document]:
    lacks_layers = Q(text_digest="")
    if reading.obstacle_to_ocr(collection):
        return documents.filter(lacks_layers)
    return documents.filter(lacks_layers | Q(awaits_opening=True))


class ReadOpenings(AnalysisTask[None]):
    name = "text.openings"
    label = "Reading the opening pages of scans"
    limits = Limits(time_s=1800)
    subjects = OF_DOCUMENT

    def plan(self, run: Run) -> Iterable[NewItem]:
        documents = unprepared(run.collection, documents_of(run)).values_list("pk", "name")
        return (NewItem(name, {"document": pk}) for pk, name in documents)

    def compute(self, item: Item, workbench: Workbench) -> None:
        reading.prepare(document_of(item), workbench)

    def store(self, item: Item, computed: None) -> None:
        """`prepare` has stored it."""


class PrepareDocuments(ReadOpenings):
    name = "text.prepare"
    label = "Storing each document's text"


class ReadPages(Task[Packed | None]):
    name = "text.pages"
    label = "Reading pages by OCR"
    limits = Limits(time_s=1800)
    subjects = {"page": (Page, "pk")}

    def plan(self, run: Run) -> Any:
        due = _for_background(run.collection).filter(Q(given_to=None) | Q(given_to=run.pk))
        due.update(given_to=run.pk)
        number = Cast("page__number", TextField())
        label = Concat("page__document__name", Value(", page "), number, output_field=TextField())
        given = due.filter(given_to=run.pk).order_by("page__document_id", "page__number")
        return given.values_list(label, JSONObject(page=F("page")))

    def compute(self, item: Item, workbench: Workbench) -> Packed | None:
        page = self._page(item)
        if not _for_background(page.document.collection).filter(page=page).exists():
            return None
        return reading.read_page(page, workbench)

    def store(self, item: Item, computed: Packed | None) -> None:
        page = self._page(item)
        if computed:
            reading.store_ocr(page.document, {page.pk: computed})
        else:
            UnreadPage.objects.filter(page=page).update(given_to=None)

    def finished(self, run: Run) -> None:
        read_in_background(run.collection, also_documents=False)

    def cancelled(self, run: Run) -> None:
        """Also the pages that it had not come to are left to a person."""
        _for_background(run.collection).filter(given_to=None).update(given_to=run.pk)

    def _page(self, item: Item) -> Page:
        pages = Page.objects.select_related("document__collection").defer("text")
        return pages.get(pk=item.data["page"], document__collection=item.stage.run.collection_id)


def _for_background(collection: Collection) -> QuerySet[UnreadPage]:
    pages = reading.readable_pages(collection)
    # A page that has been tried was wanted, also where only opening pages are.
    return pages if collection.ocr_pages == OcrPages.ALL else pages.exclude(missing_language="")


def background_runs(collection: Collection) -> QuerySet[Run]:
    return collection.runs.filter(state__in=ACTIVE, stages__task_name=ReadPages.name)


def read_in_background(
    collection: Collection, *, by: User | None = None, also_documents: bool | None = None
) -> Run | None:
    """Start reading whatever no run has been given. One at a time, so that one pause holds all."""
    if not _may_start(collection):
        return None
    if run := background_runs(collection).first():
        return run
    if also_documents is None:
        also_documents = _has_untried_documents(collection)
    has_documents = also_documents and unprepared(collection, collection.documents.all()).exists()
    if not (has_documents or _for_background(collection).filter(given_to=None).exists()):
        return None
    tasks: list[type[Task]] = [PrepareDocuments, ReadPages] if has_documents else [ReadPages]
    result_url = reverse("documents:index", args=[collection.pk])
    return start_run(collection, TITLE, tasks, by=by, result_url=result_url, is_background=True)


def _may_start(collection: Collection) -> bool:
    """No other transaction is about to. Waiting for it could deadlock, as both hold a run."""
    if connection.vendor == "sqlite":
        return True
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT pg_try_advisory_xact_lock(%s, %s)", [STARTING, collection.pk % 2**31]
        )
        return cursor.fetchone()[0]


def _has_untried_documents(collection: Collection) -> bool:
    """What a run has failed at, or was told to leave, waits for a person."""
    tried = Item.objects.filter(
        stage__run__collection=collection, stage__task_name=PrepareDocuments.name
    )
    left = tried.exclude(state=ItemState.DONE).values_list("data__document", flat=True)
    due = set(unprepared(collection, collection.documents.all()).values_list("pk", flat=True))
    return bool(due) and not due <= set(left)


@transaction.atomic
def read_the_rest(collection: Collection, by: User | None) -> Run | None:
    """Also the pages of runs that failed or were cancelled."""
    collection.lock()
    if not background_runs(collection).exists():
        UnreadPage.objects.filter(collection=collection).exclude(given_to=None).update(
            given_to=None
        )
    return read_in_background(collection, by=by, also_documents=True)


def read_what_is_due() -> None:
    """After an upgrade, or once Tesseract or a language has been installed."""
    for collection in Collection.objects.filter(is_hidden=False):
        # An upload reads its own opening pages, and starts the rest when it ends.
        if not active_runs(collection, "text").filter(upload__isnull=False).exists():
            with transaction.atomic():
                read_in_background(collection)


def read_when_restored(document: Document, _: Deletion) -> None:
    """A run may have passed over it while it was in the bin."""
    UnreadPage.objects.filter(page__document=document).update(given_to=None)
    collection = document.collection
    is_due = unprepared(collection, collection.documents.filter(pk=document.pk)).exists()
    read_in_background(collection, also_documents=is_due)


def follow_settings(collection: Collection, changed: set[str]) -> None:
    if changed.isdisjoint({"ocr_pages", "ocr_language"}):
        return
    collection.lock_work()
    for run in background_runs(collection):
        cancel_run(run)
    if "ocr_language" in changed:
        _read_again_in(collection)
    read_the_rest(collection, None)


def _read_again_in(collection: Collection) -> None:
    """The pages that were read in another language than the one that has been set, or in none."""
    UnreadPage.objects.filter(collection=collection).update(missing_language="")
    is_first_ocr = Q(source=Source.OCR, is_rereading=False)
    read = TextLayer.objects.filter(is_first_ocr, page__document__collection=collection)
    if collection.ocr_language:
        is_later = is_first_ocr & Q(pk__gt=OuterRef("pk"))
        is_above_ocr = Q(source=Source.FILE) | Q(is_rereading=True)
        is_preferred = Q(is_chosen=True) | (is_above_ocr & Q(is_in_use=True))
        rivals = TextLayer.objects.filter(is_later | is_preferred, page=OuterRef("page"))
        wrong = read.exclude(language__in=["", collection.ocr_language]).filter(~Exists(rivals))
        for batch in batches(list(wrong.values_list("page", flat=True))):
            rows = [UnreadPage(page_id=pk, collection=collection) for pk in batch]
            UnreadPage.objects.bulk_create(rows, ignore_conflicts=True)
    front = read.filter(page__number__lte=FRONT_PAGES, page__unread__isnull=False)
    collection.documents.filter(pk__in=front.values("page__document")).update(awaits_opening=True)
