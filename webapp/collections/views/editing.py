"""The pages that rename and delete anything in a collection that has a name and an address."""

from collections.abc import Callable
from copy import copy
from typing import Any

from django.contrib import messages
from django.forms import modelform_factory
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from webapp.ui.forms import bound


def rename(request: HttpRequest, thing: Any, fields: tuple[str, ...] = ("name",)) -> HttpResponse:
    form = bound(modelform_factory(type(thing), fields=fields), request, instance=copy(thing))
    if form.is_valid():
        form.instance.save(update_fields=fields)
        messages.success(request, f"Renamed to “{form.instance}”.")
        return redirect(thing)
    return render(request, "collections/rename.html", {"thing": thing, "form": form})


def confirm_deletion(
    request: HttpRequest,
    thing: Any,
    *,
    consequence: str,
    then: str,
    delete: Callable[[Any], object] = lambda thing: thing.delete(),
) -> HttpResponse:
    if request.method == "POST":
        name = str(thing)
        delete(thing)
        messages.success(request, f"“{name}” has been deleted.")
        return redirect(then)
    context = {"thing": thing, "consequence": consequence}
    return render(request, "collections/confirm_deletion.html", context)
