from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from webapp.accounts.models import user_of
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.collections.views import editing
from webapp.fields import actions
from webapp.fields.filters import FeatureFilters, FragmentFilters
from webapp.fields.forms import TrainingForm, UploadForm
from webapp.fields.summaries import label_bars, models_of, sets_of
from webapp.runs.models import ACTIVE
from webapp.ui.forms import bound, refusal_as_message, refusal_on
from webapp.ui.listing import listing, paginate


@collection_view(Role.VIEWER)
def index(request: HttpRequest, collection: Collection) -> HttpResponse:
    context = {
        "page": paginate(request, sets_of(collection)),
        "is_live": models_of(collection).filter(run__state__in=ACTIVE).exists(),
    }
    return render(request, "fields/index.html", context)


@collection_view(Role.EDITOR)
def upload(request: HttpRequest, collection: Collection) -> HttpResponse:
    form = bound(UploadForm, request)
    if form.is_valid():
        with refusal_on(form):
            return redirect(actions.add_set(collection, user_of(request), **form.cleaned_data))
    return render(request, "fields/upload.html", {"form": form})


@collection_view(Role.VIEWER)
def set_detail(request: HttpRequest, collection: Collection, set_id: int) -> HttpResponse:
    fragment_set = get_object_or_404(sets_of(collection), pk=set_id)
    context = {
        "set": fragment_set,
        "is_training": fragment_set.field_models.filter(run__state__in=ACTIVE).exists(),
        "bars": label_bars(fragment_set),
        "listing": listing(request, FragmentFilters, fragment_set.fragments.all()),
    }
    return render(request, "fields/set.html", context)


@collection_view(Role.EDITOR)
def train(request: HttpRequest, collection: Collection, set_id: int) -> HttpResponse:
    fragment_set = get_object_or_404(collection.fragment_sets, pk=set_id)
    # Scores compare only if the documents are grouped in the same way.
    initial = fragment_set.field_models.values("group_separator").first()
    form = bound(TrainingForm, request, initial=initial)
    if form.is_valid():
        with refusal_on(form):
            model = actions.start_training(fragment_set, user_of(request), **form.cleaned_data)
            return redirect(model)
    return render(request, "fields/train.html", {"set": fragment_set, "form": form})


@collection_view(Role.EDITOR)
def rename_set(request: HttpRequest, collection: Collection, set_id: int) -> HttpResponse:
    return editing.rename(request, get_object_or_404(collection.fragment_sets, pk=set_id))


@collection_view(Role.OWNER)
def delete_set(request: HttpRequest, collection: Collection, set_id: int) -> HttpResponse:
    return editing.confirm_deletion(
        request,
        get_object_or_404(collection.fragment_sets, pk=set_id),
        consequence="Its fragments and models go with it.",
        then=reverse("fields:index", args=[collection.pk]),
        delete=actions.delete_set,
    )


@collection_view(Role.VIEWER)
def model_detail(request: HttpRequest, collection: Collection, model_id: int) -> HttpResponse:
    model = get_object_or_404(models_of(collection), pk=model_id)
    features = listing(request, FeatureFilters, model.features.all())
    return render(request, "fields/model.html", {"model": model, "listing": features})


@collection_view(Role.EDITOR)
def rename_model(request: HttpRequest, collection: Collection, model_id: int) -> HttpResponse:
    return editing.rename(request, get_object_or_404(models_of(collection), pk=model_id))


@collection_view(Role.OWNER)
def delete_model(request: HttpRequest, collection: Collection, model_id: int) -> HttpResponse:
    model = get_object_or_404(models_of(collection), pk=model_id)
    with refusal_as_message(request):
        return editing.confirm_deletion(
            request,
            model,
            consequence="Its features and scores go with it. The fragments stay.",
            then=model.fragment_set.get_absolute_url(),
            delete=actions.delete_model,
        )
    return redirect(model)
