from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.ocr.filters import PageFilters
from webapp.ocr.models import TestRun
from webapp.ocr.reports import all_test_runs, outcome_counts, report_of
from webapp.ui.listing import listing


def _test_run(collection: Collection, test_run_id: int) -> TestRun:
    return get_object_or_404(all_test_runs(), test_set__collection=collection, pk=test_run_id)


@collection_view(Role.VIEWER)
def report(request: HttpRequest, collection: Collection, test_run_id: int) -> HttpResponse:
    test_run = _test_run(collection, test_run_id)
    context = {
        "test_run": test_run,
        "report": report_of(test_run),
        "outcomes": outcome_counts(test_run.output),
        "listing": listing(request, PageFilters, test_run.pages.defer("measures")),
    }
    return render(request, "ocr/report.html", context)
