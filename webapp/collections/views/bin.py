"""The bin of a collection, and that of deleted collections."""

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from webapp.accounts.models import user_of
from webapp.collections import bin
from webapp.collections.access import collection_view, deleted_collections_of, deletion_for
from webapp.collections.binnable import binnable_named
from webapp.collections.models import Collection, Deletion, Role
from webapp.ui.forms import refusal_as_message
from webapp.ui.listing import paginate
from webapp.ui.templatetags.ui import counted

ERASED_SOON = "Erasing begins within ten minutes."


def deleted_collections(request: HttpRequest) -> HttpResponse:
    deletions = deleted_collections_of(user_of(request))
    return _listed(request, "collections/deleted_collections.html", deletions)


@collection_view(Role.OWNER)
def contents(request: HttpRequest, collection: Collection) -> HttpResponse:
    return _listed(request, "collections/bin.html", collection.deletions.restorable())


def _listed(request: HttpRequest, template: str, deletions: QuerySet[Deletion]) -> HttpResponse:
    page = paginate(request, deletions.select_related("deleted_by").defer("notes"))
    batches = bin.batches_among(list(page), deletions)
    rows = [(one, binnable_named(one.kind).label, batches.get(one.pk)) for one in page]
    return render(request, template, {"page": page, "rows": rows, "days": bin.KEPT.days})


@require_POST
def restore(request: HttpRequest, deletion_id: int) -> HttpResponse:
    deletion = deletion_for(user_of(request), deletion_id)
    with refusal_as_message(request):
        thing = bin.restore(deletion)
        messages.success(request, f"“{deletion}” has been restored.")
        return redirect(thing)
    return redirect(_address_of_bin(deletion))


def erase(request: HttpRequest, deletion_id: int) -> HttpResponse:
    deletion = deletion_for(user_of(request), deletion_id)
    if not deletion.is_of_collection:
        request.collection = deletion.collection  # type: ignore[attr-defined]
    alone = Deletion.objects.filter(pk=deletion.pk)
    return _confirm_erasure(request, alone, f"“{deletion}”", _address_of_bin(deletion))


@collection_view(Role.OWNER)
def empty(request: HttpRequest, collection: Collection) -> HttpResponse:
    deletions = collection.deletions.restorable()
    what = f"the {counted(deletions.count(), 'item')} in the bin"
    return _confirm_erasure(
        request, deletions, what, reverse("collections:bin", args=[collection.pk])
    )


def _confirm_erasure(
    request: HttpRequest, deletions: QuerySet[Deletion], what: str, then: str
) -> HttpResponse:
    if request.method == "POST":
        bin.give_up(deletions)
        messages.success(request, f"You have deleted {what} for good. {ERASED_SOON}")
        return redirect(then)
    context = {"what": what, "then": then, "learned_by": bin.learned_from_deleted(deletions)}
    return render(request, "collections/confirm_erasure.html", context)


def _address_of_bin(deletion: Deletion) -> str:
    if deletion.is_of_collection:
        return reverse("collections:deleted")
    return reverse("collections:bin", args=[deletion.collection_id])
