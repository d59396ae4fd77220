"""Takes a page's contents away when its text or regions change, and says what is due."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery

from engine.geometry import Box
from engine.pages.findings import Kind
from engine.pages.readers import READER_VERSION
from webapp.batching import batches
from webapp.collections.models import Collection, Deletion
from webapp.contents.current import unread
from webapp.contents.labelling import KEY, hold_orphans, settle_labels
from webapp.contents.models import PageContents, Passage
from webapp.contents.passages import relist
from webapp.documents import freshness
from webapp.documents.analyses import active_runs, documents_to_come
from webapp.documents.models import Document, Page
from webapp.pages.models import FOUND, PageResult

# Nobody is waiting for more pages than this, so they are read in the background.
URGENT_PAGES = 50


class Regions(NamedTuple):
    boxes: dict[Kind, list[Box]]
    # The kinds with a box that a person made or moved. One that is only confirmed reads as before.
    drawn: list[Kind]

    def as_stored(self) -> dict[str, Any]:
        return {
            kind.value: {"boxes": [list(box) for box in boxes], "drawn": kind in self.drawn}
            for kind, boxes in self.boxes.items()
        }


def regions_of(page_ids: Sequence[int]) -> dict[int, Regions]:
    """Of those that have any, though a label may say so and leave the model to find no box."""
    found = {}
    for result in PageResult.objects.filter(FOUND, pk__in=page_ids):
        boxes: dict[Kind, list[Box]] = {kind: [] for kind in Kind if result.has(kind)}
        for region in result.regions:
            boxes[region.kind].append(region.box)
        drawn = [kind for kind in boxes if not {*boxes[kind]} <= {*result.guessed_boxes(kind)}]
        found[result.pk] = Regions(boxes, drawn)
    return found


def due(collection: Collection) -> QuerySet[PageResult]:
    fresh = PageContents.objects.filter(pk=OuterRef("pk"), version=READER_VERSION)
    return PageResult.objects.filter(FOUND, ~Exists(fresh), collection=collection)


def stale_documents(collection: Collection, documents: QuerySet[Document]) -> QuerySet[Document]:
    """Without those that an upload is about to read."""
    for run in active_runs(collection, KEY).filter(upload__isnull=False):
        documents = documents.exclude(pk__in=documents_to_come(run, KEY).values("pk"))
    return documents.filter(Exists(due(collection).filter(document=OuterRef("pk"))))


def follow_regions(page_ids: Sequence[int], is_urgent: bool) -> None:
    """Whatever changes regions has locked their documents."""
    for batch in batches(page_ids):
        now, rows = regions_of(batch), PageContents.objects.filter(pk__in=batch)
        outdated = [
            pk
            for pk, regions in rows.values_list("pk", "regions")
            if regions != (now[pk].as_stored() if pk in now else {})
        ]
        _drop(rows.filter(pk__in=outdated))
        hold_orphans([pk for pk in batch if pk not in now])
        if now:
            _recheck(batch, is_urgent=is_urgent and len(page_ids) <= URGENT_PAGES)


def follow_text(document: Document, pages: Sequence[Page]) -> None:
    for batch in batches([page.pk for page in pages]):
        # Background OCR gives pages their first text, or more than a stamp, and that is no hurry.
        was_listed = Passage.objects.filter(page__in=batch).exists()
        _drop(PageContents.objects.filter(pk__in=batch))
        _recheck(batch, is_urgent=was_listed)


def follow_pages(document: Document) -> None:
    rows = PageContents.objects.filter(page__document=document)
    number = Page.objects.filter(pk=OuterRef("pk")).order_by().values("number")
    rows.update(document=document, number=Subquery(number))
    Passage.objects.filter(Q(document=document) | Q(page__in=rows.values("pk"))).delete()
    relist(document.pk, rows.values_list("number", flat=True))
    follow_restoring(document)


def follow_restoring(document: Document, _: Deletion | None = None) -> None:
    """A run may have passed over its pages while they were elsewhere."""
    if unread(PageResult.objects.filter(document=document)).exists():
        freshness.recheck([document.pk], is_urgent=False)


def _drop(rows: QuerySet[PageContents]) -> None:
    if gone := list(rows.only("document", "number", "lack")):
        rows.only("pk").delete()
        settle_labels([row.pk for row in gone], also_relist=[row for row in gone if not row.lack])


def _recheck(page_ids: Sequence[int], *, is_urgent: bool) -> None:
    waiting = unread(PageResult.objects.filter(pk__in=page_ids)).order_by()
    freshness.recheck(waiting.values_list("document", flat=True).distinct(), is_urgent=is_urgent)
