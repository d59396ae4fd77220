from django import forms
from django.contrib import messages
from django.db.models import Count, Max
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.runs import lifecycle
from webapp.runs.failures import DISMISSIBLE
from webapp.runs.failures import dismiss as dismiss_failures
from webapp.runs.filters import RunFilters
from webapp.runs.models import ACTIVE, UNSUCCESSFUL, Item
from webapp.runs.progress import progress_of
from webapp.runs.status import site_status
from webapp.ui.forms import IdField, refusal_as_message
from webapp.ui.listing import listing, paginate
from webapp.ui.templatetags.ui import counted


class DismissalForm(forms.Form):
    run = IdField(required=False)
    # For a whole list, when the last of its runs had ended as it was shown.
    ended_by = forms.DateTimeField(required=False)


@collection_view(Role.VIEWER)
def index(request: HttpRequest, collection: Collection) -> HttpResponse:
    runs = listing(request, RunFilters, collection.runs.select_related("started_by"), per_page=20)
    context = {
        "listing": runs,
        "runs": progress_of(runs.page),
        "is_live": collection.runs.filter(state__in=ACTIVE).exists(),
    }
    if runs.is_filtered:
        ended = runs.filters.qs.filter(DISMISSIBLE)
        context["dismissible"] = ended.aggregate(count=Count("pk"), latest=Max("ended_at"))
    return render(request, "runs/index.html", context)


@collection_view(Role.VIEWER)
def detail(request: HttpRequest, collection: Collection, run_id: int) -> HttpResponse:
    run = get_object_or_404(collection.runs, pk=run_id)
    failures = Item.objects.filter(stage__run=run, state__in=UNSUCCESSFUL).select_related("stage")
    context = {
        "run": run,
        "progress": progress_of([run])[0],
        "failures": paginate(request, failures),
        "can_retry": lifecycle.stage_to_retry(run) is not None,
        "can_dismiss": collection.runs.filter(DISMISSIBLE, pk=run.pk).exists(),
    }
    return render(request, "runs/detail.html", context)


@collection_view(Role.EDITOR)
@require_POST
def cancel(request: HttpRequest, collection: Collection, run_id: int) -> HttpResponse:
    run = get_object_or_404(collection.runs, pk=run_id)
    with refusal_as_message(request):
        lifecycle.cancel_run(run)
        messages.success(request, "The run has been cancelled. What it had finished is kept.")
    return redirect(run)


@collection_view(Role.EDITOR)
@require_POST
def retry(request: HttpRequest, collection: Collection, run_id: int) -> HttpResponse:
    run = get_object_or_404(collection.runs, pk=run_id)
    with refusal_as_message(request):
        lifecycle.retry_run(run)
    return redirect(run)


@collection_view(Role.EDITOR)
@require_POST
def pause(request: HttpRequest, collection: Collection, run_id: int) -> HttpResponse:
    run = get_object_or_404(collection.runs, pk=run_id)
    with refusal_as_message(request):
        lifecycle.pause_run(run, is_paused="resume" not in request.POST)
    return redirect(run)


@collection_view(Role.EDITOR)
@require_POST
def dismiss(request: HttpRequest, collection: Collection) -> HttpResponse:
    """One run's failures, or those of the list whose filters are in the address."""
    form = DismissalForm(request.POST)
    given = form.cleaned_data if form.is_valid() else {}
    runs = collection.runs.filter(pk=given.get("run") or 0)
    run = runs.first()
    if given.get("ended_by"):
        runs = RunFilters(request.GET, collection.runs.filter(ended_at__lte=given["ended_by"])).qs
    if count := dismiss_failures(runs):
        messages.success(request, f"The failures of {counted(count, 'run')} have been dismissed.")
    return redirect(run or reverse("runs:index", args=[collection.pk], query=request.GET))


def status(request: HttpRequest) -> HttpResponse:
    return render(request, "runs/status.html", {"status": site_status()})
