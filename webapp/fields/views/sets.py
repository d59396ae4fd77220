"""Making and keeping sets."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from webapp.accounts.models import user_of
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.collections.views import editing
from webapp.fields import actions
from webapp.fields.forms import DocumentsForm, MiningForm, UploadForm
from webapp.fields.summaries import sets_of
from webapp.runs.models import ACTIVE
from webapp.ui.forms import bound, refusal_as_message, refusal_on
from webapp.ui.listing import paginate


@collection_view(Role.VIEWER)
def index(request: HttpRequest, collection: Collection) -> HttpResponse:
    context = {
        "page": paginate(request, sets_of(collection)),
        "is_live": collection.fragment_sets.filter(run__state__in=ACTIVE).exists(),
    }
    return render(request, "fields/index.html", context)


@collection_view(Role.EDITOR)
def upload(request: HttpRequest, collection: Collection) -> HttpResponse:
    form = bound(UploadForm, request)
    if form.is_valid():
        with refusal_on(form):
            return redirect(actions.add_file(collection, user_of(request), **form.cleaned_data))
    return render(request, "fields/upload.html", {"form": form})


@collection_view(Role.EDITOR)
def from_documents(request: HttpRequest, collection: Collection) -> HttpResponse:
    initial = {"model": request.GET.get("model")}
    form = bound(DocumentsForm, request, collection=collection, initial=initial)
    if form.is_valid():
        with refusal_on(form):
            given = form.cleaned_data
            return redirect(actions.add_documents(collection, user_of(request), **given))
    return render(request, "fields/from_documents.html", {"form": form})


@collection_view(Role.EDITOR)
@require_POST
def add_new_documents(request: HttpRequest, collection: Collection, set_id: int) -> HttpResponse:
    fragment_set = get_object_or_404(collection.fragment_sets, pk=set_id)
    with refusal_as_message(request):
        actions.add_new_documents(fragment_set, user_of(request))
    return redirect(fragment_set)


@collection_view(Role.EDITOR)
def mine(request: HttpRequest, collection: Collection, set_id: int) -> HttpResponse:
    fragment_set = get_object_or_404(collection.fragment_sets, pk=set_id)
    form = bound(MiningForm, request)
    if form.is_valid():
        with refusal_on(form):
            actions.start_mining(fragment_set, user_of(request), form.settings())
            return redirect("fields:patterns", collection.pk, set_id)
    return render(request, "fields/mine.html", {"set": fragment_set, "form": form})


@collection_view(Role.EDITOR)
def rename(request: HttpRequest, collection: Collection, set_id: int) -> HttpResponse:
    return editing.rename(request, get_object_or_404(collection.fragment_sets, pk=set_id))


@collection_view(Role.OWNER)
def delete(request: HttpRequest, collection: Collection, set_id: int) -> HttpResponse:
    return editing.confirm_deletion(
        request,
        get_object_or_404(collection.fragment_sets, pk=set_id),
        consequence="Its lines, their reviews and its models go with it.",
        then=reverse("fields:index", args=[collection.pk]),
    )
