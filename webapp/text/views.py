from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from webapp.accounts.models import user_of
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.documents.models import Page
from webapp.text import layers, tasks
from webapp.ui.forms import refusal_as_message
from webapp.ui.templatetags.ui import counted


class ChoiceForm(forms.Form):
    layer = forms.IntegerField(required=False)
    all_pages = forms.BooleanField(required=False)


@collection_view(Role.EDITOR)
@require_POST
def choose(
    request: HttpRequest, collection: Collection, document_id: int, number: int
) -> HttpResponse:
    document = get_object_or_404(collection.documents, pk=document_id)
    page: Page = get_object_or_404(document.pages, number=number)
    if (form := ChoiceForm(request.POST)).is_valid():
        with refusal_as_message(request):
            layer, for_all = form.cleaned_data["layer"], form.cleaned_data["all_pages"]
            pages = counted(layers.choose_layer(page, layer, for_all_pages=for_all), "page")
            said = (
                "Pressmark chooses the text again for"
                if layer is None
                else "This text is now used for"
            )
            messages.success(request, f"{said} {pages}.")
    return redirect(page)


@collection_view(Role.EDITOR)
@require_POST
def read(request: HttpRequest, collection: Collection) -> HttpResponse:
    if run := tasks.read_the_rest(collection, user_of(request)):
        return redirect(run)
    messages.info(request, "No page is left that OCR could read.")
    return redirect("documents:index", collection.pk)
