"""The estimating of pages as work: after an upload, on request, and for what is stale."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from django.db.models import Exists, OuterRef, QuerySet

from engine.audit.estimates import SPAN_PAGES, Estimate, LineEstimate, Losses
from engine.audit.estimator import EXTRACTOR_VERSION, estimate_packed
from engine.audit.lost_lines import see_losses, with_losses, with_lost_lines
from engine.audit.totals import span_around
from engine.errors import InputError, ServerError
from engine.sandbox import SandboxError
from engine.text.layer import Layer, Source
from webapp.audit.keeping_up import KEY, recipe_of, stale_documents
from webapp.audit.models import ENGINE_LENGTH, PageQuality, VolumeQuality
from webapp.audit.regions import divide
from webapp.audit.tallies import layers_without, ocr_layers, recount
from webapp.batching import batches
from webapp.documents.analyses import documents_of, is_asked_again
from webapp.documents.freshness import is_refresh
from webapp.documents.models import Document, Page, original_path
from webapp.documents.page_items import ALONE, Span, item_alone, page_items, pages_of_item
from webapp.findings.models import ByProduct, with_wrong_text
from webapp.findings.onlookers import Onlooker
from webapp.runs.lifecycle import add_items
from webapp.runs.models import Item, Run
from webapp.runs.tasks import NewItem, Workbench
from webapp.text.models import TextLayer

FAILURES = (InputError, SandboxError, ServerError)
WRONG_TEXT = "It seems to have another page's text"
STORED_FIELDS = [one.name for one in PageQuality._meta.fields if not one.primary_key]


@dataclass
class Estimated:
    qualities: list[PageQuality] = field(default_factory=list)
    # By page, and without their words.
    layers: dict[int, Layer] = field(default_factory=dict)
    failed: list[Page] = field(default_factory=list)


class EstimateQuality(Onlooker[Estimated]):
    name = "audit.estimate"
    label = "Estimating the quality of the OCR"
    subjects = {"pages": (Page, "pk")}
    seer = staticmethod(see_losses)
    version = EXTRACTOR_VERSION

    def wanted_among(self, pages: QuerySet[Page]) -> QuerySet[Page]:
        unestimated = layers_without(PageQuality.objects.all()).exclude(source=Source.OCR)
        return pages.filter(Exists(unestimated.filter(page=OuterRef("pk"))))

    def plan(self, run: Run) -> Iterable[NewItem]:
        return page_items(self._spans(run), SPAN_PAGES)

    def _spans(self, run: Run) -> Iterator[Span]:
        collection, recipe = run.collection, recipe_of(run.collection)
        documents = documents_of(run).exclude(text_digest="")
        if is_refresh(run) and KEY in collection.switched_off:
            documents = stale_documents(collection, documents)
        due = ocr_layers()
        if not is_asked_again(run, self):
            due = layers_without(PageQuality.objects.filter(recipe=recipe, is_divided=True))
        for batch in batches(list(documents.values_list("pk", flat=True))):
            recount(batch)
            VolumeQuality.objects.filter(pk__in=batch).update(planned=recipe)
            pages = Page.objects.filter(pk__in=due.filter(page__document__in=batch).values("page"))
            for together in _in_spans(pages):
                first, last, ids = together[0], together[-1], [page.pk for page in together]
                yield Span(first.document.name, first.number, last.number, ids)

    def compute(self, item: Item, workbench: Workbench) -> Estimated:
        if not (spans := list(_in_spans(pages_of_item(item)))):
            raise Page.DoesNotExist
        seen = self.by_products(item.data["pages"])
        estimator = _Estimator(item, workbench, seen, is_asked_again(item.stage.run, self))
        for pages in spans:
            estimator.add(pages)
        return estimator.estimated

    def store(self, item: Item, computed: Estimated) -> None:
        # Once locked, no page changes its text, its regions or its place.
        documents = Document.objects.filter(pk__in=pages_of_item(item).values("document"))
        document_ids = list(documents.select_for_update(no_key=True).values_list("pk", flat=True))
        in_use = ocr_layers().filter(page__in=pages_of_item(item))
        places = {
            pk: place for pk, *place in in_use.values_list("pk", "page__document", "page__number")
        }
        remaining = [one for one in computed.qualities if one.layer_id in places]
        for one in remaining:
            one.document_id, one.number = places[one.layer_id]
        divide(remaining, computed.layers)
        PageQuality.objects.bulk_create(
            remaining, update_conflicts=True, unique_fields=["page"], update_fields=STORED_FIELDS
        )
        self.use_up(item.data["pages"])
        recount(document_ids)
        add_items(item.stage, map(item_alone, computed.failed))


def _in_spans(pages: QuerySet[Page]) -> Iterator[list[Page]]:
    wanted = ("number", "original", "index", "document__name", "document__page_count")
    rows = pages.select_related("document").only(*wanted).iterator()
    for _, together in groupby(rows, key=lambda page: (page.document_id, _span_of(page))):
        yield list(together)


def _span_of(page: Page) -> range:
    return span_around(page.number, page.document.page_count)


class _Estimator:
    """Does the spans of one item."""

    def __init__(
        self, item: Item, workbench: Workbench, seen: Mapping[int, ByProduct], is_again: bool
    ) -> None:
        self.seen, self.of_other_pages = seen, with_wrong_text(item.data["pages"])
        self.workbench, self.collection = workbench, item.stage.run.collection
        self.is_alone = ALONE in item.data
        self.keeps_fresh = not (is_again or self.is_alone)
        self.recipe = recipe_of(self.collection)
        self.estimated = Estimated()

    def add(self, pages: Sequence[Page]) -> None:
        span = _span_of(pages[0])
        neighbours = ocr_layers().filter(
            page__document=pages[0].document_id, page__number__range=(span[0], span[-1])
        )
        rows = {row.page_id: row for row in neighbours.order_by("page__number")}
        layers = {p.pk: rows[p.pk].unpacked(with_words=False) for p in pages if p.pk in rows}
        self.estimated.layers |= layers
        # These are here only because their regions have changed.
        fresh = PageQuality.objects.current().filter(page__in=pages, recipe=self.recipe)
        kept = [one for one in fresh if one.pk in rows] if self.keeps_fresh else []
        self.estimated.qualities += kept
        wanted = rows.keys() - {one.pk for one in kept}
        if not (pages := [page for page in pages if page.pk in wanted]):
            return
        try:
            estimates = self._from_text(rows, pages)
        except FAILURES:
            if self.is_alone:
                raise
            self.estimated.failed += pages
            return
        for page in pages:
            self._add_page(page, rows[page.pk].pk, layers[page.pk], estimates[page.pk])

    def _from_text(
        self, layers: dict[int, TextLayer], pages: Sequence[Page]
    ) -> dict[int, Estimate]:
        packed = [bytes(row.content) for row in layers.values()]
        try:
            found = self.workbench.call(estimate_packed, packed, self.collection.ocr_language)
        except (InputError, SandboxError):
            if not self.is_alone or len(layers) == 1:
                raise
            # A neighbour may be to blame.
            return self._from_text({page.pk: layers[page.pk] for page in pages}, pages)
        return dict(zip(layers, found, strict=True))

    def _add_page(self, page: Page, layer_id: int, layer: Layer, estimate: Estimate) -> None:
        is_picture_read = False
        if layer.source != Source.OCR and page.pk in self.of_other_pages:
            # However well it was read, it is not what this page says.
            lines = tuple(LineEstimate(line.characters, 0) for line in estimate.lines)
            estimate = Estimate(estimate.language, lines, reason=WRONG_TEXT)
        elif (seen := self.seen.get(page.pk)) and seen.layer_id == layer_id:
            estimate, is_picture_read = with_losses(estimate, Losses.from_json(seen.content)), True
        elif page.original_id:
            path = original_path(page.original_id)
            try:
                estimate = self.workbench.call(with_lost_lines, estimate, layer, path, page.index)
                is_picture_read = True
            except FAILURES:
                if self.is_alone and PageQuality.objects.current().filter(page=page).exists():
                    raise
                # It keeps what its text says, and its picture is tried by itself.
                self.estimated.failed.append(page)
        quality = PageQuality(
            page_id=page.pk,
            collection=self.collection,
            layer_id=layer_id,
            recipe=self.recipe,
            engine=layer.engine[:ENGINE_LENGTH],
            is_picture_read=is_picture_read,
            **PageQuality.fields_of(estimate),
        )
        self.estimated.qualities.append(quality)
