from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from engine.errors import InputError
from webapp.accounts.models import user_of
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.documents.choosing import address_of_list
from webapp.ocr.drafts import sampling
from webapp.ocr.drafts.forms import PoolForm, SampleForm
from webapp.ui.forms import bound, refusal_on


@collection_view(Role.EDITOR)
def new(request: HttpRequest, collection: Collection) -> HttpResponse:
    """The query says which documents: as their list's form sends it, or a delivery or a page."""
    choice, back = (
        PoolForm(request.GET, collection=collection),
        address_of_list(request, collection),
    )
    try:
        if not choice.is_valid():
            raise InputError("A document is not in this collection, or has been deleted.")
        given = choice.cleaned_data
        documents = [] if "all" in request.GET else list(given["document"])
        pool = sampling.pool_of(
            request,
            collection,
            documents=[document.pk for document in documents],
            delivery=given["delivery"],
            number=given["number"],
        )
    except InputError as refusal:
        messages.error(request, str(refusal))
        return redirect("documents:index", collection.pk)
    form = bound(
        SampleForm,
        request,
        collection=collection,
        is_one_page=bool(given["number"]),
        initial={"test_set": given["test_set"]},
    )
    if form.is_valid():
        with refusal_on(form):
            made = sampling.draw_sample(collection, pool, by=user_of(request), **form.cleaned_data)
            return redirect("ocr:checking", collection.pk, made.test_set_id)
    context = {
        "form": form,
        "scope": pool.scope,
        "document": documents[0] if len(documents) == 1 else None,
        "number": given["number"],
        "back": back,
        **pool.counts(),
    }
    return render(request, "ocr/new_sample.html", context)
