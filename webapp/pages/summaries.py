"""Footnotes as the site's pages show them."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery, Sum
from django.urls import reverse
from django.utils.text import Truncator

from webapp.collections.models import Collection
from webapp.documents.analyses import Outline
from webapp.documents.models import Document, Page
from webapp.pages.filters import SHOWN
from webapp.pages.models import PageResult, results_with_pages
from webapp.ui.charts import Bar

PAGES_ON_OVERVIEW = 4
DOCUMENTS_CHARTED = 10
CHARTED_NAME_LENGTH = 30
FOUND = Count("pk", filter=Q(footnote=True))


def counts(results: QuerySet[PageResult]) -> dict[str, int]:
    doubtful = Count("pk", filter=SHOWN["doubtful"])
    return results.aggregate(analysed=Count("pk"), found=FOUND, doubtful=doubtful)


def page_count(collection: Collection) -> int:
    return collection.documents.aggregate(total=Sum("page_count", default=0))["total"]


def found_in_document() -> Subquery:
    """For a list of documents: each one's pages with footnotes, or null if none is analysed."""
    results = PageResult.objects.filter(page__document=OuterRef("pk")).order_by()
    return Subquery(results.values("page__document").annotate(found=FOUND).values("found"))


def document_bars(collection: Collection) -> list[Bar]:
    """The documents with the most such pages, each leading to its part of the gallery."""
    found = PageResult.objects.filter(collection=collection, footnote=True)
    by_document = found.values_list("page__document", "page__document__name")
    ranked = by_document.annotate(count=Count("pk")).order_by("-count", "page__document__id")
    gallery = reverse("pages:index", args=[collection.pk])
    return [
        Bar(
            Truncator(name).chars(CHARTED_NAME_LENGTH),
            count,
            f"{count:,}",
            f"{gallery}?document={document_id}",
        )
        for document_id, name, count in ranked[:DOCUMENTS_CHARTED]
        # Loose scans would fill the chart with bars of one.
        if count > 1
    ]


def overview(collection: Collection) -> dict[str, Any]:
    results = results_with_pages().filter(collection=collection)
    surest = results.filter(footnote=True).order_by("-footnote_confidence")
    return {"counts": counts(results), "surest": surest[:PAGES_ON_OVERVIEW]}


def panel(document: Document, page: Page) -> dict[str, Any]:
    results = PageResult.objects.filter(page__document=document)
    numbers = results.filter(footnote=True).values_list("page__number", flat=True)
    return {
        "result": results.filter(page=page).first(),
        "counts": counts(results),
        "previous": numbers.filter(page__number__lt=page.number).last(),
        "next": numbers.filter(page__number__gt=page.number).first(),
    }


def outlines(pages: Sequence[Page]) -> dict[int, list[Outline]]:
    return {result.pk: result.outlines for result in PageResult.objects.filter(page__in=pages)}
