"""The evidence behind a report: one page's differences, and the places of one confusion."""

from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from engine.ocr.confusions import Confusion
from engine.ocr.measures import Measures
from engine.ocr.rules import Rules
from engine.ocr.side_by_side import Row, side_by_side
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.ocr.evidence import Places, compared_texts
from webapp.ocr.reports import run_in
from webapp.ui.listing import paginate

ROWS_PER_SCREEN = 200


@collection_view(Role.VIEWER)
def page(
    request: HttpRequest, collection: Collection, test_run_id: int, page_id: int
) -> HttpResponse:
    test_run = run_in(collection, test_run_id)
    scored = test_run.pages.filter(truth_chars__isnull=False)
    result = get_object_or_404(scored.select_related("truth", "output", "page"), pk=page_id)
    rules = Rules.from_record(test_run.rules)
    texts = compared_texts(result, rules)
    rows = side_by_side(texts.truth, texts.output, texts.differences)
    only_differences = request.GET.get("show") == "differences"
    if only_differences:
        rows = [row for row in rows if row.differs]
    here = _row_of_difference(rows, request.GET.get("at"))
    context = {
        "test_run": test_run,
        "result": result,
        "counts": Measures.from_record(result.measures or {}).counts,
        "foldings": rules.folding_labels,
        "rows": _screen(request, rows, here),
        "here": here,
        "only_differences": only_differences,
        "previous_id": scored.filter(pk__lt=page_id).values_list("pk", flat=True).last(),
        "next_id": scored.filter(pk__gt=page_id).values_list("pk", flat=True).first(),
    }
    return render(request, "ocr/page.html", context)


def _row_of_difference(rows: list[Row], index: str | None) -> Row | None:
    if index is None:
        return None
    marked = (
        row for row in rows for span in row.spans if span.differs and str(span.index) == index
    )
    return next(marked, None)


def _screen(request: HttpRequest, rows: list[Row], here: Row | None) -> Page:
    if here is None or "page" in request.GET:
        return paginate(request, rows, ROWS_PER_SCREEN)
    return Paginator(rows, ROWS_PER_SCREEN).page(1 + rows.index(here) // ROWS_PER_SCREEN)


@collection_view(Role.VIEWER)
def places(request: HttpRequest, collection: Collection, test_run_id: int) -> HttpResponse:
    test_run = run_in(collection, test_run_id)
    confusion = Confusion(request.GET.get("truth", ""), request.GET.get("output", ""))
    context = {
        "test_run": test_run,
        "confusion": confusion,
        "page": paginate(request, Places(test_run, confusion)),
    }
    return render(request, "ocr/places.html", context)
