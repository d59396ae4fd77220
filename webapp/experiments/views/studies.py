from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from engine.errors import InputError
from webapp.accounts.models import user_of
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.collections.views import editing
from webapp.experiments import studies
from webapp.experiments.forms import StudyForm
from webapp.experiments.kinds import scheme_of
from webapp.experiments.models import Study
from webapp.ui.forms import bound, refusal_as_message, refusal_on
from webapp.ui.listing import paginate


@collection_view(Role.EDITOR)
def start(request: HttpRequest, collection: Collection, key: str) -> HttpResponse:
    if not (scheme := scheme_of(key)):
        raise Http404
    form = bound(StudyForm, request)
    if form.is_valid():
        with refusal_on(form):
            return redirect(studies.start_study(collection, scheme, **form.cleaned_data))
    return render(request, "experiments/start_study.html", {"key": key, "form": form})


@collection_view(Role.VIEWER)
def detail(request: HttpRequest, collection: Collection, study_id: int) -> HttpResponse:
    study = get_object_or_404(collection.studies, pk=study_id)
    standing = studies.standing_of(study, user_of(request))
    context = {
        "key": study.analysis,
        "scheme": scheme_of(study.analysis),
        "study": study,
        "standing": standing,
        "participants": studies.participants_of(study),
        "first": study.sample.first(),
        "next": studies.unanswered(study, user_of(request)).first(),
    }
    if not standing.may_answer:
        context |= _results(request, study)
    return render(request, "experiments/study.html", context)


def _results(request: HttpRequest, study: Study) -> dict[str, Any]:
    try:
        agreement = studies.agreement_in(study, user_of(request))
    except InputError:
        return {"agreement": None}
    names = study.choice_names()
    page = paginate(request, agreement.disputes)
    documents = study.collection.documents.in_bulk([int(one.document) for one in page])
    return {
        "agreement": agreement,
        "by_label": [(names[one.label], one) for one in agreement.by_label],
        "page": page,
        "disputes": [
            (documents[int(one.document)], [(who, names[v]) for who, v in one.labels.items()])
            for one in page
        ],
    }


@collection_view(Role.REVIEWER)
@require_POST
def finish(request: HttpRequest, collection: Collection, study_id: int) -> HttpResponse:
    study = get_object_or_404(collection.studies, pk=study_id)
    with refusal_as_message(request):
        studies.finish(study, user_of(request))
    return redirect(study)


@collection_view(Role.EDITOR)
def close(request: HttpRequest, collection: Collection, study_id: int) -> HttpResponse:
    study = get_object_or_404(collection.studies, pk=study_id)
    if request.method == "POST":
        studies.close(study)
        return redirect(study)
    return render(request, "experiments/close_study.html", {"key": study.analysis, "study": study})


@collection_view(Role.OWNER)
def delete(request: HttpRequest, collection: Collection, study_id: int) -> HttpResponse:
    study = get_object_or_404(collection.studies, pk=study_id)
    return editing.confirm_deletion(
        request,
        study,
        consequence="Everybody's answers go with it. The documents and their labels stay.",
        then=reverse("experiments:index", args=[collection.pk, study.analysis]),
    )
