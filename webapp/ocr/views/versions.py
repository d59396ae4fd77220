from collections import Counter

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from webapp.accounts.models import user_of
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.ocr import verification
from webapp.ocr.drafts.checking import awaiting_pages
from webapp.ocr.views.sets import find_test_set
from webapp.ui.forms import refusal_as_message
from webapp.ui.listing import paginate


@collection_view(Role.VIEWER)
def index(request: HttpRequest, collection: Collection, test_set_id: int) -> HttpResponse:
    test_set = find_test_set(collection, test_set_id)
    versions = test_set.truth_versions.select_related("page__test_set", "made_by", "verified_by")
    page = paginate(request, versions.reverse())
    numbers = [version.number for version in page]
    added = Counter(test_set.pages.filter(added_in__in=numbers).values_list("added_in", flat=True))
    context = {
        "test_set": test_set,
        "truth": test_set.truth,
        "is_second_person": verification.is_second_person(test_set, user_of(request)),
        "page": page,
        "rows": [(version, added[version.number]) for version in page],
        "awaiting": awaiting_pages(test_set).count(),
    }
    return render(request, "ocr/versions.html", context)


@collection_view(Role.REVIEWER)
@require_POST
def verify(
    request: HttpRequest, collection: Collection, test_set_id: int, number: int
) -> HttpResponse:
    version = get_object_or_404(
        find_test_set(collection, test_set_id).truth_versions, number=number
    )
    act = verification.withdraw if "withdraw" in request.POST else verification.verify
    with refusal_as_message(request):
        act(version, by=user_of(request))
    return redirect("ocr:truth-versions", collection.pk, test_set_id)
