from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from engine.ocr.side_by_side import side_by_side
from webapp.accounts.models import user_of
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.collections.views import editing
from webapp.ocr import filing
from webapp.ocr.filters import PageFilters
from webapp.ocr.forms import TestRunForm
from webapp.ocr.models import TestRun
from webapp.ocr.reports import all_test_runs, outcome_counts, report_of
from webapp.ocr.views.files import files_page
from webapp.ui.forms import bound, refusal_on
from webapp.ui.listing import listing, paginate

LINES_PER_SCREEN = 200


def _test_run(collection: Collection, test_run_id: int) -> TestRun:
    return get_object_or_404(all_test_runs(), test_set__collection=collection, pk=test_run_id)


@collection_view(Role.EDITOR)
def new(request: HttpRequest, collection: Collection, test_set_id: int) -> HttpResponse:
    test_set = get_object_or_404(collection.test_sets, pk=test_set_id)
    form = bound(TestRunForm, request)
    if form.is_valid():
        with refusal_on(form):
            filed = filing.file_test_run(test_set, by=user_of(request), **form.cleaned_data)
            return redirect(filed)
    return render(request, "ocr/new_test_run.html", {"test_set": test_set, "form": form})


@collection_view(Role.VIEWER)
def report(request: HttpRequest, collection: Collection, test_run_id: int) -> HttpResponse:
    test_run = _test_run(collection, test_run_id)
    context = {
        "test_run": test_run,
        "report": report_of(test_run),
        "outcomes": outcome_counts(test_run.output),
        "listing": listing(request, PageFilters, test_run.pages.defer("differences")),
    }
    return render(request, "ocr/report.html", context)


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


@collection_view(Role.VIEWER)
def files(request: HttpRequest, collection: Collection, test_run_id: int) -> HttpResponse:
    test_run = _test_run(collection, test_run_id)
    return files_page(request, test_run.output, "Output files", test_run)


@collection_view(Role.EDITOR)
def rename(request: HttpRequest, collection: Collection, test_run_id: int) -> HttpResponse:
    return editing.rename(request, _test_run(collection, test_run_id), ("engine", "version"))


@collection_view(Role.OWNER)
def delete(request: HttpRequest, collection: Collection, test_run_id: int) -> HttpResponse:
    test_run = _test_run(collection, test_run_id)
    return editing.confirm_deletion(
        request,
        test_run,
        consequence="Its output and its report go with it. The ground truth stays.",
        then=test_run.test_set.get_absolute_url(),
        delete=filing.delete_test_run,
    )
