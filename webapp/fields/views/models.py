"""Training a model, looking into it and applying it."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from webapp.accounts.models import user_of
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.collections.views import editing
from webapp.fields import actions, trials
from webapp.fields.filters import FeatureFilters
from webapp.fields.forms import ApplyForm, TrainingForm, TrialForm
from webapp.fields.labelling import LineLabelling
from webapp.fields.summaries import models_of
from webapp.labels.posting import number_in
from webapp.ui.forms import bound, refusal_on
from webapp.ui.listing import listing


@collection_view(Role.EDITOR)
def train(request: HttpRequest, collection: Collection, set_id: int) -> HttpResponse:
    fragment_set = get_object_or_404(collection.fragment_sets, pk=set_id)
    # Scores compare only if the settings and the grouping of documents stay the same.
    last = fragment_set.field_models.first()
    initial = last.options | {"group_separator": last.group_separator} if last else None
    form = bound(TrainingForm, request, initial=initial)
    if form.is_valid():
        with refusal_on(form):
            name, separator = form.cleaned_data["name"], form.cleaned_data["group_separator"]
            by = user_of(request)
            return redirect(
                actions.start_training(fragment_set, by, form.settings(), name, separator)
            )
    context = {
        "set": fragment_set,
        "form": form,
        "label_count": fragment_set.fragments.exclude(label="").count(),
        "review_count": fragment_set.fragments.filter(is_reviewed=True).count(),
    }
    return render(request, "fields/train.html", context)


@collection_view(Role.VIEWER)
def features(request: HttpRequest, collection: Collection, model_id: int) -> HttpResponse:
    model = get_object_or_404(models_of(collection), pk=model_id)
    found = listing(request, FeatureFilters, model.features.all())
    return render(request, "fields/features.html", {"model": model, "listing": found})


@collection_view(Role.VIEWER)
def score(request: HttpRequest, collection: Collection, model_id: int) -> HttpResponse:
    model = get_object_or_404(models_of(collection), pk=model_id)
    return render(request, "fields/score.html", {"model": model, "scores": model.scores})


@collection_view(Role.VIEWER)
def trial(request: HttpRequest, collection: Collection, model_id: int) -> HttpResponse:
    """Explains the answers for `text`, or that for the stored `line`."""
    model = get_object_or_404(models_of(collection), pk=model_id)
    context: dict[str, Any] = {"model": model}
    given: Any = request.GET if "text" in request.GET else None
    if line_id := number_in(request.GET.get("line")):
        context["line"] = get_object_or_404(LineLabelling().subjects(collection), pk=line_id)
        given = {"text": context["line"].text}
    form = context["form"] = TrialForm(given)
    if form.is_valid():
        with refusal_on(form):
            context["answers"] = (
                trials.try_line(model, context["line"])
                if line_id
                else trials.try_text(model, form.cleaned_data["text"])
            )
    return render(request, "fields/try.html", context)


@collection_view(Role.EDITOR)
def apply(request: HttpRequest, collection: Collection, model_id: int) -> HttpResponse:
    model = get_object_or_404(models_of(collection), pk=model_id)
    form = bound(ApplyForm, request, collection=collection)
    if form.is_valid():
        with refusal_on(form):
            actions.apply_model(model, form.cleaned_data["fragment_set"], user_of(request))
            return redirect(form.cleaned_data["fragment_set"])
    return render(request, "fields/apply.html", {"model": model, "form": form})


@collection_view(Role.EDITOR)
def rename(request: HttpRequest, collection: Collection, model_id: int) -> HttpResponse:
    return editing.rename(request, get_object_or_404(models_of(collection), pk=model_id))


@collection_view(Role.OWNER)
def delete(request: HttpRequest, collection: Collection, model_id: int) -> HttpResponse:
    model = get_object_or_404(models_of(collection), pk=model_id)
    return editing.confirm_deletion(
        request,
        model,
        consequence="Its features and scores go with it. The lines and their labels stay.",
        then=model.fragment_set.get_absolute_url(),
    )
