from django.db.models import Count, Max
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from webapp.accounts.models import user_of
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.collections.views import editing
from webapp.ocr import filing
from webapp.ocr.forms import TestSetForm
from webapp.ocr.reports import all_test_runs, outcome_counts, reports_of
from webapp.ocr.views.files import files_page
from webapp.ui.forms import bound, refusal_on
from webapp.ui.listing import paginate


@collection_view(Role.VIEWER)
def index(request: HttpRequest, collection: Collection) -> HttpResponse:
    test_sets = collection.test_sets.annotate(run_count=Count("test_runs"), latest=Max("test_runs"))
    page = paginate(request, test_sets.order_by("-id"))
    latest = all_test_runs().filter(pk__in=[test_set.latest for test_set in page])
    reports = {report.test_run.test_set_id: report for report in reports_of(latest)}
    rows = [(test_set, reports.get(test_set.pk)) for test_set in page]
    return render(request, "ocr/index.html", {"page": page, "rows": rows})


@collection_view(Role.EDITOR)
def new(request: HttpRequest, collection: Collection) -> HttpResponse:
    form = bound(TestSetForm, request)
    if form.is_valid():
        with refusal_on(form):
            made = filing.make_test_set(collection, by=user_of(request), **form.cleaned_data)
            return redirect(made)
    return render(request, "ocr/new_test_set.html", {"form": form})


@collection_view(Role.VIEWER)
def detail(request: HttpRequest, collection: Collection, test_set_id: int) -> HttpResponse:
    test_set = get_object_or_404(collection.test_sets, pk=test_set_id)
    truth = test_set.truth
    page = paginate(request, all_test_runs().filter(test_set=test_set))
    context = {
        "test_set": test_set,
        "truth": truth,
        "outcomes": outcome_counts(truth.upload),
        "page": page,
        "reports": reports_of(page),
        "is_live": truth.run.is_active or any(test_run.run.is_active for test_run in page),
    }
    return render(request, "ocr/test_set.html", context)


@collection_view(Role.VIEWER)
def files(request: HttpRequest, collection: Collection, test_set_id: int) -> HttpResponse:
    test_set = get_object_or_404(collection.test_sets, pk=test_set_id)
    return files_page(request, test_set.truth.upload, "Ground truth files", test_set)


@collection_view(Role.EDITOR)
def rename(request: HttpRequest, collection: Collection, test_set_id: int) -> HttpResponse:
    return editing.rename(request, get_object_or_404(collection.test_sets, pk=test_set_id))


@collection_view(Role.OWNER)
def delete(request: HttpRequest, collection: Collection, test_set_id: int) -> HttpResponse:
    return editing.confirm_deletion(
        request,
        get_object_or_404(collection.test_sets, pk=test_set_id),
        consequence="Its ground truth goes with it, and so do all its test runs and their reports.",
        then=reverse("ocr:index", args=[collection.pk]),
        delete=filing.delete_test_set,
    )
