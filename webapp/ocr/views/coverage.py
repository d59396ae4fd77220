from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from engine.errors import InputError
from engine.ocr.rendering.html import coverage_section
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.ocr.coverage import coverage_of_set
from webapp.ocr.views.sets import find_test_set


@collection_view(Role.VIEWER)
def index(request: HttpRequest, collection: Collection, test_set_id: int) -> HttpResponse:
    test_set = find_test_set(collection, test_set_id)
    context: dict[str, object] = {"test_set": test_set}
    try:
        context["coverage"] = coverage_section(coverage_of_set(test_set))
    except InputError as refusal:
        context["refusal"] = str(refusal)
    return render(request, "ocr/coverage.html", context)
