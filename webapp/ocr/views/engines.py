from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from webapp.accounts.models import user_of
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.ocr.engines import start_engine_run
from webapp.ocr.engines.catalogue import catalogue
from webapp.ocr.engines.forms import EngineRunForm
from webapp.ui.forms import bound, refusal_on


@collection_view(Role.EDITOR)
def new_run(request: HttpRequest, collection: Collection, test_set_id: int) -> HttpResponse:
    test_set = get_object_or_404(collection.test_sets, pk=test_set_id)
    found, readable = catalogue(), test_set.pages.exclude(image=None)
    form = bound(
        EngineRunForm,
        request,
        engines=list(found.engines.values()),
        has_languages=readable.filter(conditions__has_key="language").exists(),
    )
    if form.is_valid():
        with refusal_on(form):
            return redirect(start_engine_run(test_set, by=user_of(request), **form.cleaned_data))
    context = {
        "test_set": test_set,
        "form": form,
        "catalogue": found,
        "with_image": readable.count(),
        "without_image": test_set.pages.filter(image=None).count(),
    }
    return render(request, "ocr/new_engine_run.html", context)
