from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from engine.learning.comparison import MIN_TRIALS
from webapp.accounts.models import user_of
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.collections.views import editing
from webapp.documents.analyses import active_runs
from webapp.learning import actions
from webapp.learning.current import models_of
from webapp.learning.learners import learner_of
from webapp.learning.models import OwnModel
from webapp.learning.summaries import standing_of
from webapp.runs.models import ACTIVE
from webapp.ui.forms import refusal_as_message
from webapp.ui.listing import paginate


@collection_view(Role.VIEWER)
def models(request: HttpRequest, collection: Collection, key: str) -> HttpResponse:
    own = models_of(collection, key)
    context = _context(collection, key) | {
        "page": paginate(request, own),
        "chosen": own.filter(is_chosen=True).first(),
        "runs": active_runs(collection, key),
    }
    return render(request, "learning/models.html", context)


@collection_view(Role.VIEWER)
def model(request: HttpRequest, collection: Collection, key: str, model_id: int) -> HttpResponse:
    own = _model(collection, key, model_id)
    names = own.learner.label_names(collection)
    by_label = own.comparison["by_label"] if own.comparison else []
    rows = [row | {"name": names.get(row["label"], row["label"])} for row in by_label]
    context = _context(collection, key) | {
        "model": own,
        "rows": sorted(rows, key=lambda row: (-row["new"]["support"], row["name"])),
        "min_trials": MIN_TRIALS,
    }
    return render(request, "learning/model.html", context)


@collection_view(Role.EDITOR)
@require_POST
def retrain(request: HttpRequest, collection: Collection, key: str) -> HttpResponse:
    with refusal_as_message(request):
        return redirect(actions.retrain(collection, learner_of(key), user_of(request)))
    return redirect("learning:models", collection.pk, key)


@collection_view(Role.EDITOR)
@require_POST
def switch(
    request: HttpRequest, collection: Collection, key: str, model_id: int | None = None
) -> HttpResponse:
    own = None if model_id is None else _model(collection, key, model_id)
    with refusal_as_message(request):
        actions.switch(collection, learner_of(key), own, user_of(request))
        name = f"“{own}”" if own else "the shipped model"
        messages.success(request, f"Switched to {name}. Your labels stay as they are.")
    return redirect("learning:models", collection.pk, key)


@collection_view(Role.EDITOR)
def rename(request: HttpRequest, collection: Collection, key: str, model_id: int) -> HttpResponse:
    return editing.rename(request, _model(collection, key, model_id))


@collection_view(Role.OWNER)
def delete(request: HttpRequest, collection: Collection, key: str, model_id: int) -> HttpResponse:
    own = _model(collection, key, model_id)
    return editing.confirm_deletion(
        request,
        own,
        consequence="Its record and scores go with it. The labels stay.",
        then=reverse("learning:models", args=[collection.pk, key]),
    )


def _model(collection: Collection, key: str, model_id: int) -> OwnModel:
    return get_object_or_404(models_of(collection, key), pk=model_id)


def _context(collection: Collection, key: str) -> dict[str, Any]:
    learner = learner_of(key)
    return {
        "key": key,
        "learner": learner,
        "standing": standing_of(collection, learner),
        "in_training": models_of(collection, key).filter(run__state__in=ACTIVE).first(),
    }
