from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from django.db.models import Exists, OuterRef, Q, QuerySet

from engine.errors import InputError, ServerError
from engine.pages import detection
from engine.pages.findings import EXTRACTOR_VERSION, Finding, Kind
from engine.pages.model import PageModel
from engine.pages.spans import SPAN_PAGES, spans_of
from engine.sandbox import SandboxError
from engine.text.layer import Source
from webapp.collections.models import Collection
from webapp.documents.analyses import documents_of, is_asked_again
from webapp.documents.freshness import is_refresh
from webapp.documents.models import Document, Page, original_path
from webapp.documents.page_items import SpanTask, item_alone, page_items, pages_of_item, spans_among
from webapp.findings.onlookers import Onlooker
from webapp.pages.models import PageResult
from webapp.pages.thresholds import model_of, settle
from webapp.runs.lifecycle import add_items
from webapp.runs.models import Item, Run
from webapp.runs.tasks import NewItem, Workbench
from webapp.text.models import TextLayer
from webapp.text.reading import ensure_layers

PREDICTION_FIELDS = [
    *(f"{kind}_confidence" for kind in Kind),
    *("weakest_box", "finding", "extractor_version", "model", "run"),
]


@dataclass(frozen=True)
class Detected:
    results: list[PageResult]
    unreadable: list[Page]


def _stale(collection: Collection) -> QuerySet[PageResult]:
    """A page's image and its own type never change, so its other inputs are all that can."""
    analysed = PageResult.objects.filter(collection=collection).exclude(model="")
    return analysed.exclude(extractor_version=EXTRACTOR_VERSION, model=model_of(collection).name)


def stale_documents(collection: Collection, documents: QuerySet[Document]) -> QuerySet[Document]:
    return documents.filter(Exists(_stale(collection).filter(document=OuterRef("pk"))))


class DetectRegions(SpanTask[Detected], Onlooker[Detected]):
    """An item is a span of pages, named by id since a volume can be renumbered."""

    name = "pages.detect"
    label = "Finding footnotes and tables"
    seer = staticmethod(detection.see_regions)
    version = EXTRACTOR_VERSION

    def wanted_among(self, pages: QuerySet[Page]) -> QuerySet[Page]:
        return pages.exclude(result__extractor_version=EXTRACTOR_VERSION)

    def pages(self, run: Run) -> QuerySet[Page]:
        pages = Page.objects.filter(document__in=documents_of(run)).exclude(original=None)
        if is_asked_again(run, self):
            return pages
        is_stale = Exists(_stale(run.collection).filter(page=OuterRef("pk")))
        return pages.filter(
            is_stale if is_refresh(run) else Q(result=None) | Q(result__model="") | is_stale
        )

    def plan(self, run: Run) -> Iterable[NewItem]:
        return page_items(spans_among(self.pages(run), spans_of), SPAN_PAGES)

    def compute(self, item: Item, workbench: Workbench) -> Detected:
        wanted = _pages_of(item).defer("text")
        pages = list(wanted.select_related("document", "result"))
        if not pages:
            raise Page.DoesNotExist
        findings: dict[Page, Finding | InputError] = dict(self._known(pages))
        unread = [page for page in pages if page not in findings]
        for _, of_document in groupby(unread, key=lambda page: page.document_id):
            try:
                findings |= _findings(list(of_document), workbench)
            except (InputError, SandboxError, ServerError):
                if len(pages) == 1:
                    raise
        if len(pages) == 1 and isinstance(refusal := findings[pages[0]], InputError):
            raise refusal
        run = item.stage.run
        model = model_of(run.collection)
        return Detected(
            [_result(p, f, model, run) for p, f in findings.items() if isinstance(f, Finding)],
            [page for page in pages if not isinstance(findings.get(page), Finding)],
        )

    def _known(self, pages: list[Page]) -> Iterator[tuple[Page, Finding]]:
        """The shipped detectors' findings that need no image."""
        seen = self.by_products(page.pk for page in pages)
        for page in pages:
            if hasattr(page, "result") and (stored := page.result.stored_finding):
                yield page, stored
            elif page.pk in seen:
                yield page, Finding.from_record(seen[page.pk].content)

    def store_batch(self, items: Sequence[Item], computed: Sequence[Detected]) -> None:
        stage = items[0].stage
        # A document may have been deleted, or a volume renumbered, while its pages were read.
        numbers = dict(_pages_of(*items).values_list("pk", "number"))
        remaining = [one for span in computed for one in span.results if one.pk in numbers]
        for result in remaining:
            result.number = numbers[result.pk]
        # Only the prediction's own columns are written, so a label stays as it is.
        PageResult.objects.bulk_create(
            remaining,
            update_conflicts=True,
            unique_fields=["page"],
            update_fields=PREDICTION_FIELDS,
        )
        self.use_up(numbers)
        # Not urgent, or a run in the background would bring each of its documents to the front.
        settle(stage.run.collection, PageResult.objects.filter(pk__in=numbers), is_urgent=False)
        add_items(stage, (item_alone(page) for span in computed for page in span.unreadable))


def _pages_of(*items: Item) -> QuerySet[Page]:
    return pages_of_item(*items).exclude(original=None)


def _findings(unread: list[Page], workbench: Workbench) -> dict[Page, Finding | InputError]:
    """Of one document."""
    paths = [original_path(page.original_id) for page in unread if page.original_id]
    if unread[0].document.is_volume:
        indexes = list(range(len(unread)))
    else:
        paths, indexes = paths[:1], [page.index for page in unread]
    ensure_layers(unread[0].document, workbench)
    own = TextLayer.objects.filter(page__in=unread, source=Source.PDF)
    places = dict(zip((page.pk for page in unread), indexes, strict=True))
    packed = {places[page]: bytes(one) for page, one in own.values_list("page", "content")}
    found = workbench.call(detection.detect, paths, indexes, None, packed)
    return dict(zip(unread, found, strict=True))


def _result(page: Page, finding: Finding, model: PageModel, run: Run) -> PageResult:
    # Scored as it is stored, so that scoring it again later gives the same answer.
    record = finding.as_record()
    scored = model.rescore(Finding.from_record(record))
    further = [one for kind in Kind for one in sorted(scored[kind].box_confidences)[:-1]]
    return PageResult(
        page_id=page.pk,
        collection_id=run.collection_id,
        document_id=page.document_id,
        **{f"{kind}_confidence": scored[kind].confidence for kind in Kind},
        weakest_box=min(further, default=None),
        finding=record,
        extractor_version=EXTRACTOR_VERSION,
        model=model.name,
        run=run,
    )
