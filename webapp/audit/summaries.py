"""Estimated quality as the overview, a search and a document's page show it."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Count, Q, QuerySet, Sum
from django.urls import reverse

from engine.audit import rendering
from engine.audit.estimates import POOR, Estimate
from engine.audit.rendering import wording
from engine.audit.report import label_of_language
from engine.audit.sheets import BORN_DIGITAL
from engine.geometry import Box
from engine.text.hints import Hints
from engine.text.layer import Source
from webapp.audit.models import PageQuality, VolumeQuality
from webapp.audit.tallies import total_of
from webapp.collections.headlines import Headline, Topic
from webapp.collections.models import Collection
from webapp.documents.analyses import hints_on
from webapp.documents.models import Document, Page
from webapp.documents.outlines import Outline

TO_REDO = Q(cer__gt=POOR)
NO_TEXT = "No text yet: OCR has not read it"
NOT_YET = "Not estimated yet"


def counts_of(volumes: QuerySet[VolumeQuality]) -> dict[str, int]:
    return volumes.aggregate(
        audited=Count("pk"),
        volume_count=Count("pk", filter=Q(pages__gt=0)),
        redo_count=Count("pk", filter=TO_REDO),
        waiting_pages=Sum("waiting", default=0),
    )


def overview(collection: Collection) -> dict[str, Any]:
    volumes = VolumeQuality.objects.filter(collection=collection)
    total, counts = total_of(volumes), counts_of(volumes)
    return counts | {
        "total": total,
        "figures": rendering.figures(total, counts["redo_count"], counts["volume_count"]),
        "missing": collection.documents.count() - counts["audited"],
    }


def headlines(collection: Collection) -> list[Headline]:
    count = VolumeQuality.objects.filter(TO_REDO, collection=collection).count()
    url = reverse("audit:volumes", args=[collection.pk], query={"quality": "poor"})
    noun = "volume whose OCR is estimated poor,volumes whose OCR is estimated poor"
    advice = "There is nothing to answer. Have them read again, or send them back to the vendor."
    return [Headline(Topic.REVIEW, "audit", count, noun, url, advice)]


def search_note(collection: Collection) -> dict[str, Any]:
    """The share is of all its pages, born-digital ones too, since a search covers those."""
    total = total_of(VolumeQuality.objects.filter(collection=collection))
    if not total.poor:
        return {"total": total}
    pages = collection.documents.aggregate(pages=Sum("page_count"))["pages"]
    return {"total": total, "pages": pages, "in_words": wording.share(total.poor / pages)}


def estimate_of(page: Page) -> Estimate:
    """Of the text in use. If there is none, it says why."""
    if quality := PageQuality.objects.current().filter(page=page).first():
        return quality.estimate
    source = page.layers.filter(is_in_use=True).values_list("source", flat=True).first()
    if source and source != Source.PDF:
        return Estimate("", (), reason=NOT_YET)
    if page.text.strip():
        return Estimate("", (), reason=BORN_DIGITAL if source else NOT_YET)
    return Estimate("", (), reason=NO_TEXT if hasattr(page, "unread") else "This page has no text")


def panel(document: Document, page: Page) -> dict[str, Any]:
    estimate = estimate_of(page)
    poor = PageQuality.objects.filter(
        TO_REDO, collection=document.collection_id, document=document
    ).values_list("number", flat=True)
    total = total_of(VolumeQuality.objects.filter(document=document))
    return {
        # Its doubts and lost lines are marked on the page, and it says what the marks mean.
        "is_first": estimate.cer is not None,
        "estimate": estimate,
        "reason": estimate.reason.rstrip("."),
        "is_poor": (estimate.cer or 0) > POOR,
        "language": estimate.language and label_of_language(estimate.language),
        "doubted": sum(len(line.doubts) for line in estimate.lines),
        "lacks_text": not estimate.lost and (estimate.cer or 0) > _rate_of_lines(estimate) + POOR,
        "total": total,
        "previous": poor.filter(number__lt=page.number).last(),
        "next": poor.filter(number__gt=page.number).first(),
    }


def _rate_of_lines(estimate: Estimate) -> float:
    return sum(line.errors for line in estimate.lines) / max(1, estimate.characters)


def doubted_words(page: Page) -> list[str]:
    if not (row := page.layers.filter(is_in_use=True).first()):
        return []
    layer = row.unpacked()
    return [layer.text[start:end] for start, end in hints_on(row.pk).doubted_stretches(layer)]


def outlines(pages: Sequence[Page]) -> dict[int, list[Outline]]:
    rows = PageQuality.objects.current().filter(page__in=pages, lost_count__gt=0)
    return {
        pk: [
            Outline(Box(*edges), "lost", "Print that the text seems to lack") for _, *edges in lost
        ]
        for pk, lost in rows.values_list("pk", "lost")
    }


def hints_for(layer_id: int) -> Hints | None:
    """What an estimate can tell whoever reads its page, or makes ground truth of it."""
    if not (quality := PageQuality.objects.filter(layer=layer_id).first()):
        return None
    estimate = quality.estimate
    # A page that could not be judged has no doubts, but its engine may have had some.
    doubts = [] if estimate.cer is None else [line.doubts for line in estimate.lines]
    return Hints(doubts, [line.box for line in estimate.lost], estimate.language)
