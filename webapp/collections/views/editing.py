"""The pages that rename and delete anything in a collection that has a name and an address."""

from copy import copy
from typing import Any

from django.contrib import messages
from django.forms import modelform_factory
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from webapp.accounts.models import user_of
from webapp.collections import bin
from webapp.collections.binnable import binnable_for
from webapp.collections.forms import RenameForm
from webapp.ui.forms import bound, refusal_as_message


def rename(request: HttpRequest, thing: Any, fields: tuple[str, ...] = ("name",)) -> HttpResponse:
    form_class = modelform_factory(type(thing), RenameForm, fields)
    form = bound(form_class, request, instance=copy(thing))
    if form.is_valid():
        form.instance.save(update_fields=fields)
        messages.success(request, f"Renamed to “{form.instance}”.")
        return redirect(thing)
    return render(request, "collections/rename.html", {"thing": thing, "form": form})


def confirm_deletion(
    request: HttpRequest, thing: Any, *, consequence: str, then: str
) -> HttpResponse:
    if request.method != "POST":
        context = {"thing": thing, "consequence": consequence, "days": bin.KEPT.days}
        kind = binnable_for(thing)
        context["learned_by"] = bin.learned_from(kind.collection_of(thing), kind.key, [thing.pk])
        return render(request, "collections/confirm_deletion.html", context)
    with refusal_as_message(request):
        deletion = bin.delete(thing, by=user_of(request))
        # The tag is the address of the message's Undo button.
        undo = reverse("collections:restore", args=[deletion.pk])
        messages.success(request, f"“{thing}” has been deleted.", extra_tags=undo)
        return redirect(then)
    return redirect(thing)
