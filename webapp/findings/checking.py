"""The checks of pages as work: each new page is looked at, and then its document is judged."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery, TextField, Value
from django.db.models.functions import Cast, Concat

from engine.errors import ServerError
from engine.packages import findings as engine
from engine.packages.pages import stored
from engine.packages.pages.checks import LOOK_VERSION, Requirements
from engine.packages.pages.requirements import OF_REQUIREMENTS
from engine.sandbox import Limits, SandboxError
from engine.text.layer import Source
from webapp.batching import in_batches
from webapp.collections.models import Collection
from webapp.documents.analyses import OF_DOCUMENT, AnalysisTask, document_of, documents_of
from webapp.documents.models import (
    LEFT_AS_IT_IS,
    Document,
    Page,
    Upload,
    UploadedFile,
    original_path,
)
from webapp.documents.page_items import ALONE, item_alone, pages_of_item
from webapp.findings.models import ByProduct, Check, Finding, PageLook, State
from webapp.findings.onlookers import onlookers_of
from webapp.findings.recording import record
from webapp.runs.lifecycle import add_items, cancel_run, start_run
from webapp.runs.models import ACTIVE, Item, Run
from webapp.runs.tasks import NewItem, Task, Workbench
from webapp.text.layers import lock
from webapp.text.models import TextLayer

REQUIREMENTS = {"least_dpi", "colour_modes", "image_formats"}
TITLE = "Checking images against the requirements"
# About a second's work.
PAGES_AN_ITEM = 16
LONG_VOLUME = 300


def requirements_of(collection: Collection) -> Requirements:
    return Requirements(
        collection.least_dpi, tuple(collection.colour_modes), tuple(collection.image_formats)
    )


def _documents(run: Run) -> QuerySet[Document]:
    """A lone image is only held to the requirements, so without any it can only be mended."""
    documents = documents_of(run).exclude(format="PDF")
    if requirements_of(Collection.objects.get(pk=run.collection_id)) != Requirements():
        return documents
    found = Finding.objects.filter(document=OuterRef("pk"), found_by=Check.PAGES)
    has_findings = Exists(found.exclude(state=State.MENDED))
    return documents.filter(Q(format=Document.VOLUME) | Q(page_count__gt=1) | has_findings)


def _shared(run: Run) -> QuerySet[Page]:
    """Those that several analyses would each decode, even if the checks have no use for them."""
    if len(onlookers := onlookers_of(run)) < 2:
        return Page.objects.none()
    pages = Page.objects.filter(document__in=documents_of(run).exclude(format="PDF"))
    for one in onlookers:
        pages = one.wanted_among(pages)
    return pages


def _delivered(column: str) -> Subquery:
    """Of the layer that came with a page: the one in use or last in use, or else the newest."""
    layers = TextLayer.objects.filter(page=OuterRef("pk")).exclude(source=Source.OCR)
    gave_way = Exists(TextLayer.objects.filter(compared_with=OuterRef("pk"), is_in_use=True))
    return Subquery(layers.order_by("-is_in_use", gave_way.desc(), "-pk").values(column)[:1])


def _inputs() -> Concat:
    layer_id = Cast(_delivered("pk"), TextField())
    parts = Value(f"{LOOK_VERSION} "), "original", Value(" "), layer_id
    return Concat(*parts, output_field=TextField())


def _unseen(pages: QuerySet[Page]) -> QuerySet[Page]:
    return pages.alias(inputs=_inputs()).filter(Q(look=None) | ~Q(look__inputs=F("inputs")))


@dataclass
class Looked:
    looks: list[PageLook] = field(default_factory=list)
    by_products: list[ByProduct] = field(default_factory=list)


class LookAtPages(AnalysisTask[Looked]):
    name = "findings.looks"
    label = "Looking at the pages"
    subjects = {"pages": (Page, "pk")}

    def plan(self, run: Run) -> Iterable[NewItem]:
        stale = _unseen(Page.objects.filter(document__in=_documents(run)) | _shared(run))
        rows = stale.values_list("pk", "document__name", "number").iterator()
        for batch in in_batches(rows, PAGES_AN_ITEM):
            _, name, number = batch[0]
            others = f", and {len(batch) - 1} more" if batch[1:] else ""
            yield NewItem(f"{name}, page {number}{others}", {"pages": [row[0] for row in batch]})

    def compute(self, item: Item, workbench: Workbench) -> Looked:
        pages, is_alone = pages_of_item(item), ALONE in item.data
        # A page that is tried alone may have crashed in an analysis, which must not cost its look.
        onlookers = [] if is_alone else onlookers_of(item.stage.run)
        wanted = {one: {*one.wanted_among(pages).values_list("pk", flat=True)} for one in onlookers}
        columns = "pk", _inputs(), _delivered("pk"), "original", "index", _delivered("content")
        rows = list(pages.values_list(*columns))
        asked = [
            stored.PageToSee(
                original_path(sha256) if sha256 else None,
                index,
                layer and bytes(layer),
                {one.name: one.seer for one in onlookers if pk in wanted[one]},
            )
            for pk, _, _, sha256, index, layer in rows
        ]
        looked, versions = Looked(), {one.name: one.version for one in onlookers}
        try:
            seen = workbench.call(stored.see_pages, asked)
        except (SandboxError, ServerError):
            if is_alone:
                raise
            return looked
        for (pk, inputs, layer_id, *_), one in zip(rows, seen, strict=True):
            looked.looks += [PageLook(page_id=pk, inputs=inputs, content=one.look, fault=one.fault)]
            looked.by_products += [
                ByProduct(
                    page_id=pk,
                    task_name=name,
                    version=versions[name],
                    layer_id=layer_id,
                    content=content,
                )
                for name, content in one.by_products.items()
            ]
        return looked

    def store(self, item: Item, computed: Looked) -> None:
        pages = pages_of_item(item)
        if not computed.looks:
            add_items(item.stage, map(item_alone, pages))
        remaining = set(pages.values_list("pk", flat=True))
        PageLook.objects.bulk_create(
            [look for look in computed.looks if look.pk in remaining],
            update_conflicts=True,
            unique_fields=["page"],
            update_fields=["inputs", "content", "fault"],
        )
        ByProduct.objects.bulk_create(
            [one for one in computed.by_products if one.page_id in remaining],
            update_conflicts=True,
            unique_fields=["page", "task_name"],
            update_fields=["version", "layer_id", "content"],
        )


class DeliveredFiles:
    """The paths under which a document's files last came."""

    def __init__(self, document: Document) -> None:
        self._document = document
        rows = document.files.exclude(reason=LEFT_AS_IT_IS).values_list("sha256", "path").iterator()
        self._paths = {(sha256, path.rpartition("/")[2]): path for sha256, path in rows}
        # The SHA-256 of each that has been asked for.
        self.contents: dict[str, str] = {}

    def path_of(self, sha256: str | None, name: str) -> str:
        folder = self._document.path if self._document.is_volume else ""
        guess = f"{folder}/{name}".lstrip("/") if name else self._document.path
        path = self._paths.get((sha256 or "", name.rpartition("/")[2]), guess)
        self.contents[path] = sha256 or ""
        return path


@dataclass(frozen=True)
class Judged:
    findings: list[engine.Finding]
    contents: dict[str, str]
    unseen: set[int]
    # What they were judged by: the document's checksum, and the requirements.
    state: tuple[str, Requirements]


class JudgePages(AnalysisTask[Judged]):
    name = "findings.pages"
    label = "Checking the pages"
    limits = Limits(time_s=1800)
    subjects = OF_DOCUMENT

    def plan(self, run: Run) -> Iterable[NewItem]:
        rows = _documents(run).values_list("pk", "name", "page_count").iterator()
        return (NewItem(name, {"document": pk}, pages > LONG_VOLUME) for pk, name, pages in rows)

    def compute(self, item: Item, workbench: Workbench) -> Judged:
        document = document_of(item)
        files, asked = DeliveredFiles(document), requirements_of(document.collection)
        unseen = set(_unseen(document.pages.all()).values_list("pk", flat=True))
        stored.write_pages(_stored_pages(document, files), written := workbench.folder / "pages")
        found = workbench.call(stored.findings_of_written, written, asked)
        if document.page_count == 1 and not document.is_volume:
            found = [one for one in found if one.kind in OF_REQUIREMENTS]
        found = [*_unreadable(document, files), *found]
        return Judged(found, files.contents, unseen, (document.sha256, asked))

    def store(self, item: Item, computed: Judged) -> None:
        document = lock(document_of(item))
        if computed.state != (document.sha256, requirements_of(document.collection)):
            add_items(item.stage, [NewItem(item.label, item.data, item.is_long)])
        elif upload := _upload_of(document, item.stage.run):
            found, contents = computed.findings, computed.contents
            record(upload, document, Check.PAGES, found, contents, unseen=computed.unseen)


def _stored_pages(document: Document, files: DeliveredFiles) -> Iterator[stored.StoredPage]:
    pages = document.pages.annotate(
        inputs=_inputs(), text_file=_delivered("original"), text_name=_delivered("file_name")
    )
    columns = "original", "file_name", "text_file", "text_name", "label"
    rows = pages.values_list(*columns, "inputs", "look__inputs", "look__content")
    for sha256, name, text_file, text_name, label, inputs, seen, look in rows.iterator(200):
        yield stored.StoredPage(
            files.path_of(sha256, name) if sha256 or not text_name else "",
            files.path_of(text_file, text_name) if text_name else "",
            label,
            bytes(look) if seen == inputs else b"",
        )


def _unreadable(document: Document, files: DeliveredFiles) -> Iterator[engine.Finding]:
    """A file may open, and so be taken in, although its picture is damaged."""
    pages = document.pages.filter(look__fault__gt="")
    for sha256, name, fault, number in pages.values_list(
        "original", "file_name", "look__fault", "number"
    ):
        yield engine.Finding(engine.Kind.UNREADABLE, files.path_of(sha256, name), fault, number)


def _upload_of(document: Document, run: Run) -> Upload | None:
    """The one in whose report a new finding stands."""
    if hasattr(run, "upload"):
        return run.upload
    uploads = Upload.objects.filter(collection=document.collection_id)
    own = uploads.filter(pk__in=UploadedFile.objects.filter(document=document).values("upload"))
    return own.first() or uploads.first()


CHECKING: list[type[Task]] = [LookAtPages, JudgePages]


def follow_requirements(collection: Collection, changed: set[str]) -> None:
    if changed.isdisjoint(REQUIREMENTS) or not collection.documents.exclude(format="PDF").exists():
        return
    collection.lock_work()
    under_way = collection.runs.filter(state__in=ACTIVE, stages__task_name=JudgePages.name)
    for run in under_way.filter(upload=None):
        cancel_run(run)
    start_run(collection, TITLE, CHECKING, by=None)
