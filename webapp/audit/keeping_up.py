"""Keeps estimates in step with their pages, and says which documents are due for new ones."""

import hashlib
from collections.abc import Sequence

from django.db.models import OuterRef, Q, QuerySet, Subquery

from engine.audit import estimator
from engine.audit.totals import span_around
from webapp.audit.models import PageQuality, VolumeGain, VolumeQuality
from webapp.audit.tallies import recount
from webapp.batching import batches
from webapp.collections.models import Collection, Deletion
from webapp.documents import freshness
from webapp.documents.analyses import active_runs
from webapp.documents.models import Document, Page
from webapp.text.models import UnreadPage

KEY = "audit"


def recipe_of(collection: Collection) -> str:
    checksum = freshness.file_checksum(estimator.DEFAULT_MODEL)
    language = hashlib.blake2b(collection.ocr_language.encode(), digest_size=4).hexdigest()
    return f"{freshness.recipe(estimator.EXTRACTOR_VERSION, checksum)}.{language}"


def stale_documents(collection: Collection, documents: QuerySet[Document]) -> QuerySet[Document]:
    """With those that were never audited, unless a run may be about to come to them."""
    # Another model or language is nothing to a document that has no OCR.
    has_ocr = Q(quality__pages__gt=0) | Q(quality__waiting__gt=0)
    is_stale = Q(quality__planned="") | (has_ocr & ~Q(quality__planned=recipe_of(collection)))
    if KEY not in collection.switched_off and not active_runs(collection, KEY).exists():
        is_stale |= Q(quality=None)
    return documents.filter(is_stale)


def follow_text(document: Document, pages: Sequence[Page]) -> None:
    """An estimate goes with the text that it was made from, in the same transaction."""
    if not _mark_due([document.pk]):
        return
    VolumeGain.objects.filter(document=document).delete()
    dropped = sum(
        PageQuality.objects.filter(page__in=batch).only("pk").delete()[0]
        for batch in batches(pages)
    )
    # Background OCR adds a page at a time, and a span is judged once, when it has them all. Should
    # the reading stop short, `freshness.recheck_everything` finds the document.
    span = span_around(pages[-1].number, document.page_count)
    to_come = UnreadPage.objects.filter(
        page__document=document, page__number__range=(span[0], span[-1]), given_to__isnull=False
    )
    if dropped or not to_come.exists():
        recount([document.pk])
        freshness.recheck([document.pk], is_urgent=bool(dropped))


def follow_regions(page_ids: Sequence[int], _is_urgent: bool) -> None:
    for batch in batches(page_ids):
        rows = PageQuality.objects.filter(pk__in=batch).order_by()
        if document_ids := list(rows.values_list("document", flat=True).distinct()):
            rows.update(is_divided=False)
            _mark_due(document_ids)
            freshness.recheck(document_ids, is_urgent=False)


def follow_pages(document: Document) -> None:
    VolumeGain.objects.filter(document=document).delete()
    rows = PageQuality.objects.filter(page__document=document)
    # Those that come from another document have new neighbours to be judged with.
    rows.exclude(document=document).update(recipe="")
    number = Page.objects.filter(pk=OuterRef("pk")).order_by().values("number")
    has_estimates = rows.update(document=document, number=Subquery(number))
    if _mark_due([document.pk]) or has_estimates:
        recount([document.pk])
        freshness.recheck([document.pk], is_urgent=False)


def follow_restoring(document: Document, _: Deletion) -> None:
    """A run may have passed over it while it was in the bin."""
    if _mark_due([document.pk]):
        freshness.recheck([document.pk], is_urgent=False)


def follow_settings(collection: Collection, changed: set[str]) -> None:
    if "ocr_language" in changed:
        VolumeGain.objects.filter(document__collection=collection).delete()
        audited = VolumeQuality.objects.filter(collection=collection, pages__gt=0)
        freshness.recheck(audited.values_list("pk", flat=True), is_urgent=False)


def _mark_due(document_ids: Sequence[int]) -> bool:
    """Whether any of them has been audited."""
    return bool(VolumeQuality.objects.filter(pk__in=document_ids).update(planned=""))
