from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from webapp.accounts.models import user_of
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.documents.analyses import active_runs, count_unanalysed
from webapp.documents.matches import attach_matches
from webapp.genre import importing, summaries
from webapp.genre.context.alike import MOST_SHOWN, confirm, like
from webapp.genre.filters import GenreFilters
from webapp.genre.forms import FolderLevelForm, LabelTableForm, OwnGenresForm
from webapp.genre.models import DocumentGenre
from webapp.genre.schemes import edit_own_genres
from webapp.genre.vocabulary import scheme_of
from webapp.labels.posting import number_in
from webapp.ui.forms import bound, next_url, refusal_as_message, refusal_on
from webapp.ui.listing import listing
from webapp.ui.templatetags.ui import counted

# Django takes 1,000 fields in a form, and no library has that many genres.
FOLDERS_SHOWN = 300


@collection_view(Role.VIEWER)
def index(request: HttpRequest, collection: Collection) -> HttpResponse:
    results = DocumentGenre.objects.filter(collection=collection).select_related("document")
    states = summaries.state_bars(collection)
    shown = listing(request, GenreFilters, results.defer("scores", "views", "reasons"))
    attach_matches((row.document for row in shown.page), shown.search)
    context = {
        "listing": shown,
        "bars": summaries.genre_bars(collection),
        "states": list(states.values()),
        "doubtful": states.get("doubtful"),
        "choices": summaries.choices(collection),
        "runs": active_runs(collection, "genre"),
        "missing": count_unanalysed(collection, results),
    }
    return render(request, "genre/index.html", context)


@collection_view(Role.REVIEWER)
def alike(request: HttpRequest, collection: Collection, document_id: int) -> HttpResponse:
    document = get_object_or_404(collection.documents, pk=document_id)
    leader = get_object_or_404(DocumentGenre, document=document)
    back = next_url(request) or reverse("genre:index", args=[collection.pk])
    if request.method == "POST":
        with refusal_as_message(request):
            ticked = [number_in(one) or 0 for one in request.POST.getlist("documents")]
            genre = request.POST.get("genre", "")
            done = confirm(collection, leader.pk, genre, ticked, by=user_of(request))
            messages.success(request, f"Confirmed {counted(len(done.confirmed), 'document')}.")
            if done.left_out:
                left_out = counted(len(done.left_out), "document")
                messages.warning(request, f"Left out {left_out} that someone has just labelled.")
            return redirect(back)
    found = like(leader).select_related("document").defer("scores", "views", "reasons")
    context = {
        "leader": leader,
        "results": found[:MOST_SHOWN],
        "count": found.count(),
        "back": back,
    }
    return render(request, "genre/alike.html", context)


@collection_view(Role.EDITOR)
def own_genres(request: HttpRequest, collection: Collection) -> HttpResponse:
    scheme = scheme_of(collection)
    form = bound(OwnGenresForm, request, genres=scheme.own, initial={"own_only": scheme.own_only})
    if form.is_valid():
        with refusal_on(form):
            given = form.cleaned_data
            own_only = given["own_only"] if "own_only" in form.changed_data else None
            edit_own_genres(collection, form.renamed, given["own"].splitlines(), own_only)
            messages.success(request, "Saved. Label some documents of each genre, then retrain.")
            return redirect("genre:own-genres", collection.pk)
    return render(request, "genre/own_genres.html", {"form": form})


@collection_view(Role.EDITOR)
def import_table(request: HttpRequest, collection: Collection) -> HttpResponse:
    form, outcome = bound(LabelTableForm, request), None
    if form.is_valid():
        with refusal_on(form):
            outcome = importing.import_table(collection, by=user_of(request), **form.cleaned_data)
    return render(request, "genre/import_table.html", {"form": form, "outcome": outcome})


@collection_view(Role.EDITOR)
def import_folders(request: HttpRequest, collection: Collection) -> HttpResponse:
    form = FolderLevelForm(request.GET)
    level = (form.is_valid() and form.cleaned_data["level"]) or importing.NEAREST_FOLDER
    outcome = None
    if request.method == "POST":
        with refusal_as_message(request):
            chosen = request.POST.getlist("folder")
            outcome = importing.import_folders(collection, level, chosen, by=user_of(request))
    folders = importing.folders_at(collection, level)
    context = {
        "form": form,
        "folders": folders[:FOLDERS_SHOWN],
        "folder_count": len(folders),
        "outcome": outcome,
    }
    return render(request, "genre/import_folders.html", context)
