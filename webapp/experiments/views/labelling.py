"""The blind labelling page. Its template is given pictures and numbers, never the document."""

from dataclasses import dataclass

from django.core.paginator import Page
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from engine.geometry import Size
from webapp.accounts.models import user_of
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.documents.images import LONGEST_PX
from webapp.experiments import studies
from webapp.experiments.kinds import scheme_of
from webapp.experiments.models import Specimen
from webapp.labels.keys import assign_keys
from webapp.ui.forms import refusal_as_message
from webapp.ui.listing import paginate

THUMBNAILS = 8


@dataclass(frozen=True)
class Picture:
    number: int
    url: str
    width: int
    height: int


@collection_view(Role.REVIEWER)
def label(
    request: HttpRequest, collection: Collection, study_id: int, position: int
) -> HttpResponse:
    study, person = get_object_or_404(collection.studies, pk=study_id), user_of(request)
    specimen = get_object_or_404(studies.specimens_for(study, person), position=position)
    if request.method == "POST":
        with refusal_as_message(request):
            studies.give_answer(specimen, person, request.POST.get("answer", ""))
            left = studies.unanswered(study, person)
            return redirect(left.filter(position__gt=position).first() or left.first() or study)
    standing = studies.standing_of(study, person)
    if not standing.may_answer:
        return redirect(study)
    page = paginate(request, specimen.document.pages.values_list("number", flat=True), per_page=1)
    names = study.choice_names()
    keys = assign_keys(list(names.values()))
    context = {
        "key": study.analysis,
        "scheme": scheme_of(study.analysis),
        "study": study,
        "standing": standing,
        "position": position,
        "answer": getattr(specimen, "answer", None),
        "choices": [(value, name, keys.get(name, "")) for value, name in names.items()],
        "page": page,
        "pictures": _pictures(specimen, page),
        "before": study.sample.filter(position__lt=position).last(),
        "after": study.sample.filter(position__gt=position).first(),
    }
    return render(request, "experiments/label.html", context)


def _pictures(specimen: Specimen, current: Page) -> list[Picture]:
    """The pages around the current one, and the first and last."""
    first = max(1, current.number - THUMBNAILS // 2)
    numbers = {1, *range(first, first + THUMBNAILS), current.paginator.count}
    address = [specimen.study.collection_id, specimen.study_id, specimen.position]
    return [
        Picture(
            page.number,
            reverse("api:specimen-image", args=[*address, page.number]),
            *Size(page.width, page.height).fitted(LONGEST_PX["view"]),
        )
        for page in specimen.document.pages.filter(number__in=numbers).defer("text")
    ]
