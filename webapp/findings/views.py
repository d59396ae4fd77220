from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from engine.packages.findings import Kind
from webapp.accounts.models import user_of
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.findings import accepting
from webapp.findings.filters import FindingFilters
from webapp.findings.forms import AcceptForm, ShownForm
from webapp.findings.groups import for_showing
from webapp.findings.models import Finding, State
from webapp.ui.forms import bound, next_url, refusal_as_message
from webapp.ui.listing import listing
from webapp.ui.templatetags.ui import counted


@collection_view(Role.VIEWER)
def index(request: HttpRequest, collection: Collection) -> HttpResponse:
    found = listing(request, FindingFilters, for_showing(collection.findings.all()))
    chosen = found.filters.form.cleaned_data
    still_open = found.filters.qs.filter(state=State.OPEN)
    counts = dict(still_open.values_list("kind").annotate(Count("pk")).order_by())
    context = {
        "listing": found,
        "open_count": sum(counts.values()),
        "open_kinds": [(kind, counts[kind]) for kind in Kind if kind in counts],
        "shows_all_open": found.filters.form.changed_data == ["state"]
        and chosen.get("state") == State.OPEN,
        "upload": collection.uploads.filter(pk=chosen.get("upload")).first(),
        "document": collection.documents.filter(pk=chosen.get("document")).first(),
    }
    return render(request, "findings/index.html", context)


@collection_view(Role.EDITOR)
def accept(request: HttpRequest, collection: Collection) -> HttpResponse:
    def act(given: dict[str, Any]) -> None:
        settled = accepting.accept(collection, given["findings"], given["note"], user_of(request))
        _tell(request, settled, "accepted", "already accepted, with the earlier note")

    waiting = collection.findings.filter(state=State.OPEN)
    return _confirm(request, collection, waiting, AcceptForm, act, "findings/accept.html")


@collection_view(Role.EDITOR)
def reopen(request: HttpRequest, collection: Collection) -> HttpResponse:
    def act(given: dict[str, Any]) -> None:
        _tell(request, accepting.reopen(collection, given["findings"]), "reopened", "already open")

    accepted = collection.findings.filter(state=State.ACCEPTED)
    return _confirm(request, collection, accepted, ShownForm, act, "findings/reopen.html")


def _confirm(
    request: HttpRequest,
    collection: Collection,
    candidates: QuerySet[Finding],
    form_class: type[ShownForm],
    act: Callable[[dict[str, Any]], None],
    template: str,
) -> HttpResponse:
    """Lists the candidates that the address selects, and acts on just those that it listed."""
    back = next_url(request) or reverse("findings:index", args=[collection.pk])
    form = bound(form_class, request)
    if form.is_valid():
        with refusal_as_message(request):
            act(form.cleaned_data)
        return redirect(back)
    filters = FindingFilters(request.GET, candidates)
    # A filter that is not understood would be dropped, and so select too much.
    selected = filters.qs if filters.is_valid() else candidates.none()
    shown = list(for_showing(selected)[: accepting.MOST_AT_ONCE])
    ids = {"findings": ",".join(str(finding.pk) for finding in shown)}
    form = form_class(request.POST.dict() | ids) if form.is_bound else form_class(initial=ids)
    context = {"form": form, "findings": shown, "total": selected.count(), "back": back}
    return render(request, template, context)


def _tell(request: HttpRequest, settled: accepting.Settled, done: str, already: str) -> None:
    for ids, level, words in [
        (settled.changed, messages.SUCCESS, done),
        (settled.already, messages.INFO, already),
        (settled.mended, messages.INFO, "mended meanwhile"),
    ]:
        if ids:
            subject = counted(len(ids), "finding was,findings were")
            messages.add_message(request, level, f"{subject} {words}.")
