from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from engine.pages.findings import Kind
from webapp.accounts.models import user_of
from webapp.collections.access import collection_view, require_role
from webapp.collections.models import Collection, Role
from webapp.documents.analyses import active_runs
from webapp.pages import importing, summaries, thresholds, volumes
from webapp.pages.filters import PageFilters, VolumeFilters
from webapp.pages.forms import PageLabelsForm, ThresholdsForm
from webapp.pages.models import results_with_pages
from webapp.ui.forms import bound, refusal_on
from webapp.ui.listing import listing

VOLUMES_SHOWN = 25


@collection_view(Role.VIEWER)
def index(request: HttpRequest, collection: Collection) -> HttpResponse:
    results = results_with_pages().filter(collection=collection)
    shown = listing(request, PageFilters, results)
    counts = summaries.counts(collection)
    document_id = shown.filters.form.cleaned_data.get("document")
    context = {
        "listing": shown,
        "counts": counts,
        "document": collection.documents.filter(pk=document_id).first(),
        "runs": active_runs(collection, "pages"),
        "missing": summaries.page_count(collection) - counts["analysed"],
    }
    return render(request, "pages/index.html", context)


@collection_view(Role.VIEWER)
def volume_list(request: HttpRequest, collection: Collection) -> HttpResponse:
    shown = listing(request, VolumeFilters, volumes.volumes_of(collection), VOLUMES_SHOWN)
    context = {
        "listing": shown,
        "strips": volumes.strips(collection, list(shown.page)),
        # The whole collection's, so they would mislead beside a search's results.
        "years": None if shown.is_filtered else volumes.year_bars(collection).items(),
    }
    return render(request, "pages/volumes.html", context)


@collection_view(Role.VIEWER)
def threshold_control(request: HttpRequest, collection: Collection) -> HttpResponse:
    if request.method == "POST":
        require_role(collection, Role.EDITOR)
        form = ThresholdsForm(request.POST)
        if form.is_valid():
            # One that is as the page showed it may have been changed by a colleague since.
            changed = {Kind(kind): form.cleaned_data[kind] for kind in form.changed_data}
            thresholds.set_thresholds(collection, changed)
            messages.success(request, "Saved. The gallery and the exports follow these thresholds.")
            return redirect("pages:thresholds", collection.pk)
        messages.error(request, "A threshold is a number between 0 and 1.")
    chosen, model = thresholds.chosen_thresholds(collection), thresholds.model_of(collection)
    controls = [
        (kind, own, chosen.get(kind), thresholds.choices(collection, kind))
        for kind, own in model.thresholds.items()
    ]
    return render(request, "pages/thresholds.html", {"controls": controls})


@collection_view(Role.EDITOR)
def import_labels(request: HttpRequest, collection: Collection) -> HttpResponse:
    form, outcome = bound(PageLabelsForm, request), None
    if form.is_valid():
        with refusal_on(form):
            outcome = importing.import_file(collection, by=user_of(request), **form.cleaned_data)
    return render(request, "pages/import.html", {"form": form, "outcome": outcome})
