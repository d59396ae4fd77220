from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from engine.ocr.side_by_side import side_by_side
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.ocr.models import TestRun
from webapp.ocr.reports import all_test_runs
from webapp.ui.listing import paginate

LINES_PER_SCREEN = 200


def _test_run(collection: Collection, test_run_id: int) -> TestRun:
    return get_object_or_404(all_test_runs(), test_set__collection=collection, pk=test_run_id)


@collection_view(Role.VIEWER)
def page(
    request: HttpRequest, collection: Collection, test_run_id: int, page_id: int
) -> HttpResponse:
    test_run = _test_run(collection, test_run_id)
    scored = test_run.pages.filter(truth_chars__isnull=False)
    result = get_object_or_404(scored.select_related("truth", "output"), pk=page_id)
    rows = side_by_side(result.truth_text, result.output_text, result.differences)
    only_differences = request.GET.get("show") == "differences"
    if only_differences:
        rows = [row for row in rows if row.differs]
    context = {
        "test_run": test_run,
        "result": result,
        "rows": paginate(request, rows, LINES_PER_SCREEN),
        "only_differences": only_differences,
        "previous_id": scored.filter(pk__lt=page_id).values_list("pk", flat=True).last(),
        "next_id": scored.filter(pk__gt=page_id).values_list("pk", flat=True).first(),
    }
    return render(request, "ocr/page.html", context)
