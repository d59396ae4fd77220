from collections.abc import Callable
from typing import Any

from django import forms
from django.db.models import Count, Sum
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from engine.audit.rereading import SAMPLED_PAGES
from webapp.accounts.models import User, user_of
from webapp.audit.models import VolumeQuality
from webapp.audit.rereading import candidates, tasks
from webapp.audit.rereading.candidates import Scope
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.runs.models import ACTIVE, UNSUCCESSFUL, Item, Run
from webapp.ui.forms import refusal_as_message
from webapp.ui.listing import paginate

OFFERED_DELIVERIES, SHOWN_TROUBLES = 50, 3


class ScopeForm(forms.Form):
    document = forms.IntegerField(required=False)
    delivery = forms.IntegerField(required=False)


def _scope(collection: Collection, given: QueryDict) -> Scope:
    """One that is not understood must not become the whole collection."""
    if not (form := ScopeForm(given)).is_valid():
        raise Http404
    return candidates.scope_of(collection, form.cleaned_data)


def state_of(collection: Collection, scope: Scope) -> dict[str, Any]:
    runs, gaining = tasks.rereading_runs(collection), candidates.worthwhile(collection, scope)
    last = runs.order_by("-pk").first()
    failed = Item.objects.filter(stage__run=last, state__in=UNSUCCESSFUL).exclude(error="")
    active = list(runs.filter(state__in=ACTIVE))
    read = candidates.tallies_in(collection, scope).filter(reread__gt=0)
    counts = gaining.aggregate(
        gaining=Count("pk"), pages=Sum("document__quality__replaceable", default=0)
    )
    return {
        "scope": scope,
        "sampled": candidates.gains(collection, scope).count(),
        **counts,
        "runs": active,
        "can_sample": not tasks.under_way(collection, tasks.SampleAgain, scope)
        and candidates.unsampled(collection, scope).exists(),
        "can_read": counts["gaining"] and not tasks.under_way(collection, tasks.ReadAgain, scope),
        "why_no_sample": tasks.NOTHING_TO_SAMPLE,
        **read.aggregate(read=Sum("reread", default=0), in_use=Sum("improved", default=0)),
        "last_run": last,
        "troubles": failed.order_by().values_list("error", flat=True).distinct()[:SHOWN_TROUBLES],
        "obstacle": tasks.obstacle_to_rereading(collection),
        "sampled_pages": SAMPLED_PAGES,
    }


@collection_view(Role.VIEWER)
def index(request: HttpRequest, collection: Collection) -> HttpResponse:
    scope = _scope(collection, request.GET)
    audited = VolumeQuality.objects.filter(collection=collection, judged__gt=0)
    deliveries = collection.uploads.filter(pk__in=audited.values("delivery")).select_related("run")
    context: dict[str, Any] = {
        "rereading": state_of(collection, scope),
        "gains": paginate(request, candidates.gains(collection, scope).select_related("document")),
        "deliveries": deliveries[:OFFERED_DELIVERIES],
    }
    if "document" in scope:
        context["volume"] = collection.documents.get(pk=scope["document"])
    return render(request, "audit/rereading_index.html", context)


@collection_view(Role.EDITOR)
@require_POST
def sample_again(request: HttpRequest, collection: Collection) -> HttpResponse:
    return _start(request, collection, tasks.start_sample)


@collection_view(Role.EDITOR)
@require_POST
def read_again(request: HttpRequest, collection: Collection) -> HttpResponse:
    return _start(request, collection, tasks.start_reading_again)


def _start(
    request: HttpRequest, collection: Collection, start: Callable[[Collection, Scope, User], Run]
) -> HttpResponse:
    scope = _scope(collection, request.POST)
    with refusal_as_message(request):
        start(collection, scope, user_of(request))
    return redirect(reverse("audit:rereading", args=[collection.pk], query=dict(scope)))
