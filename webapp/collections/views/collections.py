from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from webapp.accounts.models import user_of
from webapp.collections.access import collection_view, collections_of, deleted_collections_of
from webapp.collections.forms import NewCollectionForm, SettingsForm
from webapp.collections.headlines import Topic
from webapp.collections.models import Collection, Role
from webapp.collections.review import queues_among
from webapp.collections.sections import headlines_of, sections
from webapp.collections.sharing import create_collection
from webapp.collections.views.editing import confirm_deletion
from webapp.ui.forms import bound
from webapp.ui.listing import paginate


def collection_list(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    form = bound(NewCollectionForm, request)
    if form.is_valid():
        return redirect(create_collection(form.cleaned_data["name"], user))
    context = {
        "form": form,
        "page": paginate(request, collections_of(user)),
        "deleted_count": deleted_collections_of(user).count(),
    }
    return render(request, "collections/list.html", context)


@collection_view(Role.VIEWER)
def overview(request: HttpRequest, collection: Collection) -> HttpResponse:
    headlines = headlines_of(collection)
    context = {
        "headlines": headlines if any(headlines.values()) else {},
        "has_documents": any(one.key == "documents" for one in headlines[Topic.HOLDS]),
        "cards": [(one, one.overview(collection)) for one in sections() if one.overview],
        "queues": queues_among(headlines[Topic.REVIEW], collection),
        "is_live": bool(headlines[Topic.RUNNING]),
    }
    return render(request, "collections/overview.html", context)


@collection_view(Role.REVIEWER)
def review(request: HttpRequest, collection: Collection) -> HttpResponse:
    headlines = headlines_of(collection)
    context = {
        "waiting": headlines[Topic.REVIEW],
        "queues": queues_among(headlines[Topic.REVIEW], collection),
        "is_live": bool(headlines[Topic.RUNNING]),
    }
    return render(request, "collections/review.html", context)


@collection_view(Role.EDITOR)
def settings(request: HttpRequest, collection: Collection) -> HttpResponse:
    # A copy, so that a refused name does not show in the page's heading.
    form = bound(SettingsForm, request, instance=Collection.objects.get(pk=collection.pk))
    if form.is_valid():
        form.save()
        messages.success(request, "The settings have been saved.")
        return redirect("collections:settings", collection.pk)
    return render(request, "collections/settings.html", {"form": form})


@collection_view(Role.OWNER)
def delete(request: HttpRequest, collection: Collection) -> HttpResponse:
    return confirm_deletion(
        request,
        collection,
        consequence="All its documents, results, models and test runs go with it, for everyone.",
        then=reverse("collections:list"),
    )
