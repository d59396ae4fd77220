from copy import copy

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from webapp.accounts.models import user_of
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.collections.views import editing
from webapp.ocr import filing
from webapp.ocr.filing import rename_run
from webapp.ocr.filters import TextFileFilters
from webapp.ocr.forms import RenameRunForm, TestRunForm
from webapp.ocr.reports import run_in
from webapp.ui.forms import bound, refusal_on
from webapp.ui.listing import listing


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
def files(request: HttpRequest, collection: Collection, test_run_id: int) -> HttpResponse:
    test_run = run_in(collection, test_run_id)
    files = listing(request, TextFileFilters, test_run.output.files.all())
    context = {"test_run": test_run, "upload": test_run.output, "listing": files}
    return render(request, "ocr/output_files.html", context)


@collection_view(Role.EDITOR)
def rename(request: HttpRequest, collection: Collection, test_run_id: int) -> HttpResponse:
    test_run = run_in(collection, test_run_id)
    form = bound(RenameRunForm, request, instance=copy(test_run))
    if form.is_valid():
        rename_run(test_run, **form.cleaned_data)
        messages.success(request, f"Renamed to “{test_run}”.")
        return redirect(test_run)
    return render(request, "collections/rename.html", {"thing": test_run, "form": form})


@collection_view(Role.OWNER)
def delete(request: HttpRequest, collection: Collection, test_run_id: int) -> HttpResponse:
    test_run = run_in(collection, test_run_id)
    count = test_run.reports.count()
    reports = "its report" if count == 1 else f"all {count:,} reports on it, rescored or not"
    return editing.confirm_deletion(
        request,
        test_run,
        consequence=f"Its output goes, with {reports}. The ground truth and other runs stay.",
        then=test_run.test_set.get_absolute_url(),
    )
