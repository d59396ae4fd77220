from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from webapp.accounts.models import user_of
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.collections.views import editing
from webapp.experiments import actions
from webapp.experiments.kinds import kind_of, kinds_of, scheme_of
from webapp.runs.models import ACTIVE
from webapp.ui.forms import bound
from webapp.ui.listing import paginate


@collection_view(Role.VIEWER)
def index(request: HttpRequest, collection: Collection, key: str) -> HttpResponse:
    if not (kinds := kinds_of(key)):
        raise Http404
    experiments = collection.experiments.filter(analysis=key).defer("sample", "result")
    context = {
        "key": key,
        "kinds": kinds.values(),
        "page": paginate(request, experiments.select_related("run")),
        "is_live": experiments.filter(run__state__in=ACTIVE).exists(),
        "scheme": scheme_of(key),
        "studies": collection.studies.filter(analysis=key),
    }
    return render(request, "experiments/index.html", context)


@collection_view(Role.EDITOR)
def start(request: HttpRequest, collection: Collection, key: str, kind_key: str) -> HttpResponse:
    if not (kind := kinds_of(key).get(kind_key)):
        raise Http404
    form = bound(kind.form, request, collection=collection)
    if form.is_valid():
        options = form.cleaned_data
        return redirect(actions.start_experiment(collection, kind, options, user_of(request)))
    return render(request, "experiments/start.html", {"key": key, "kind": kind, "form": form})


@collection_view(Role.VIEWER)
def detail(request: HttpRequest, collection: Collection, experiment_id: int) -> HttpResponse:
    experiment = get_object_or_404(collection.experiments.defer("sample"), pk=experiment_id)
    kind = kind_of(experiment)
    context = {"key": experiment.analysis, "kind": kind, "experiment": experiment}
    if experiment.result:
        context |= kind.context(experiment, request)
    return render(request, "experiments/detail.html", context)


@collection_view(Role.EDITOR)
def rename(request: HttpRequest, collection: Collection, experiment_id: int) -> HttpResponse:
    return editing.rename(request, get_object_or_404(collection.experiments, pk=experiment_id))


@collection_view(Role.OWNER)
def delete(request: HttpRequest, collection: Collection, experiment_id: int) -> HttpResponse:
    experiment = get_object_or_404(collection.experiments, pk=experiment_id)
    return editing.confirm_deletion(
        request,
        experiment,
        consequence="Its results go with it. The documents and their labels stay.",
        then=reverse("experiments:index", args=[collection.pk, experiment.analysis]),
    )
