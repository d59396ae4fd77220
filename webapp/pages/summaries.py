"""Footnotes and tables as the overview and a document's page show them."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Sum

from webapp.collections.headlines import Headline, to_review
from webapp.collections.models import Collection
from webapp.documents.models import Document, Page
from webapp.documents.outlines import Outline
from webapp.pages.models import FOUND, PageResult, Region, Tally, results_with_pages
from webapp.pages.tallies import totals
from webapp.text.layers import layers_in_use

PAGES_ON_OVERVIEW = 4


def counts(collection: Collection) -> dict[str, int]:
    return totals(Tally.objects.filter(collection=collection))


def page_count(collection: Collection) -> int:
    """Of those that can be analysed."""
    bare = Page.objects.filter(original=None, document__collection=collection).count()
    return collection.documents.aggregate(total=Sum("page_count", default=0))["total"] - bare


def overview(collection: Collection) -> dict[str, Any]:
    results = results_with_pages().filter(collection=collection)
    surest = results.filter(footnote=True).order_by("-footnote_confidence")
    return {"counts": counts(collection), "surest": surest[:PAGES_ON_OVERVIEW]}


def headlines(collection: Collection) -> list[Headline]:
    tallies = Tally.objects.filter(collection=collection)
    count = tallies.aggregate(total=Sum("doubtful", default=0))["total"]
    noun = "page for footnotes and tables,pages for footnotes and tables"
    query = {"show": "all", "state": "doubtful", "sort": "certainty"}
    advice = "Confirm or correct the outlines of footnotes, tables and illustrations."
    return [to_review(collection, "pages", count, noun, advice, **query)]


def panel(document: Document, page: Page) -> dict[str, Any]:
    results = PageResult.objects.filter(collection=document.collection_id, document=document)
    numbers = results.filter(FOUND).values_list("number", flat=True)
    result = PageResult.objects.filter(page=page).first()
    return {
        "result": result,
        "counts": totals(Tally.objects.filter(document=document)),
        "previous": numbers.filter(number__lt=page.number).last(),
        "next": numbers.filter(number__gt=page.number).first(),
    }


def region_texts(result: PageResult) -> list[tuple[Region, str]]:
    """Each region with the text that stands in it, if any."""
    regions = result.regions
    layer = layers_in_use([result.page]).get(result.pk) if regions else None
    return [(region, layer.text_within(region.box) if layer else "") for region in regions]


def outlines(pages: Sequence[Page]) -> dict[int, list[Outline]]:
    return {result.pk: result.outlines for result in PageResult.objects.filter(page__in=pages)}
