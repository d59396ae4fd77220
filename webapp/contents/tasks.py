"""The reading of pages' regions as work: after an upload, and for what is due."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from django.db.models import QuerySet

from engine.errors import InputError, ServerError
from engine.pages import readers
from engine.pages.contents import Contents, as_record
from engine.pages.spans import SPAN_PAGES, spans_of
from engine.sandbox import SandboxError
from engine.text.layer import Layer
from webapp.contents.keeping_up import Regions, due, regions_of
from webapp.contents.labelling import lock_documents, settle_labels
from webapp.contents.models import Lack, PageContents
from webapp.documents.analyses import AnalysisTask, documents_of
from webapp.documents.models import Page, original_path
from webapp.documents.page_items import SpanTask, item_alone, page_items, pages_of_item, spans_among
from webapp.runs.lifecycle import add_items
from webapp.runs.models import Item, Run
from webapp.runs.tasks import NewItem, Workbench
from webapp.text.models import TextLayer


@dataclass(frozen=True)
class Reading:
    contents: Contents
    lack: str
    # What it was read from.
    regions: Regions
    layer_id: int | None


@dataclass
class Read:
    # By page.
    readings: dict[int, Reading] = field(default_factory=dict)
    failed: list[Page] = field(default_factory=list)


class ReadContents(SpanTask[Read], AnalysisTask[Read]):
    name = "contents.read"
    label = "Reading footnotes and tables"

    def plan(self, run: Run) -> Iterable[NewItem]:
        documents = documents_of(run).exclude(text_digest="")
        wanted = due(run.collection).filter(document__in=documents).values("pk")
        spans = spans_among(Page.objects.filter(pk__in=wanted), spans_of)
        return page_items(spans, SPAN_PAGES)

    def compute(self, item: Item, workbench: Workbench) -> Read:
        if not pages_of_item(item).exists():
            raise Page.DoesNotExist
        # Another run may have read some of them meanwhile.
        still_due = due(item.stage.run.collection).filter(pk__in=item.data["pages"])
        regions = regions_of(list(still_due.values_list("pk", flat=True)))
        pages = list(pages_of_item(item).filter(pk__in=regions).select_related("document"))
        read = Read()
        for _, of_document in groupby(pages, key=lambda page: page.document_id):
            try:
                outcomes = _read(list(of_document), regions, workbench)
            except (InputError, SandboxError, ServerError):
                if len(pages) == 1:
                    raise
                continue
            for pk, outcome in outcomes.items():
                if isinstance(outcome, Reading):
                    read.readings[pk] = outcome
                elif len(pages) == 1:
                    raise outcome
        read.failed = [page for page in pages if page.pk not in read.readings]
        return read

    def store_batch(self, items: Sequence[Item], computed: Sequence[Read]) -> None:
        readings = {pk: one for span in computed for pk, one in span.readings.items()}
        stage, ids = items[0].stage, list(readings)
        lock_documents(ids)
        # Whatever changed a page's regions or text meanwhile has asked for it to be read again.
        regions, layers = regions_of(ids), dict(_in_use(ids).values_list("page", "pk"))
        places = pages_of_item(*items).filter(pk__in=ids).values_list("pk", "document", "number")
        rows = [
            PageContents(
                page_id=pk,
                collection_id=stage.run.collection_id,
                document_id=document_id,
                number=number,
                regions=one.regions.as_stored(),
                version=readers.READER_VERSION,
                read=as_record(one.contents),
                lack=one.lack,
            )
            for pk, document_id, number in places
            if (one := readings[pk]).regions == regions.get(pk) and one.layer_id == layers.get(pk)
        ]
        stored = [row.pk for row in rows]
        PageContents.objects.filter(pk__in=stored).delete()
        PageContents.objects.bulk_create(rows)
        settle_labels(stored, also_relist=rows)
        add_items(stage, (item_alone(page) for span in computed for page in span.failed))


def _in_use(page_ids: Iterable[int]) -> QuerySet[TextLayer]:
    return TextLayer.objects.filter(page__in=page_ids, is_in_use=True)


def _read(
    pages: list[Page], regions: dict[int, Regions], workbench: Workbench
) -> dict[int, Reading | InputError]:
    """Of one document."""
    layers = {row.page_id: row for row in _in_use([page.pk for page in pages])}
    lines = {pk: row.unpacked(with_words=False) for pk, row in layers.items()}
    lacks = {page.pk: _lack(lines.get(page.pk, Layer())) for page in pages}
    legible = [page for page in pages if not lacks[page.pk]]
    paths = [original_path(page.original_id) if page.original_id else None for page in legible]
    if pages[0].document.is_volume:
        indexes = {page.pk: index for index, page in enumerate(legible)}
    else:
        paths, indexes = paths[:1], {page.pk: page.index for page in legible}
    asked = {
        index: readers.PageToRead(bytes(layers[pk].content), *regions[pk])
        for pk, index in indexes.items()
    }
    found = workbench.call(readers.read, paths, asked) if asked else {}
    outcomes: dict[int, Reading | InputError] = {}
    for pk, lack in lacks.items():
        # With no words to place, the readers only repeat the boxes.
        one = readers.read_contents(Layer(), regions[pk].boxes) if lack else found[indexes[pk]]
        layer_id = layers[pk].pk if pk in layers else None
        outcomes[pk] = (
            one if isinstance(one, InputError) else Reading(one, lack, regions[pk], layer_id)
        )
    return outcomes


def _lack(layer: Layer) -> str:
    if layer.is_empty:
        return Lack.TEXT
    return "" if any(line.box for line in layer.lines) else Lack.PLACES
