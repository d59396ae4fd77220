"""An owner's pages. The list is on the Sharing tab."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from engine.errors import InputError
from webapp.accounts.models import user_of
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.links.access import origin_of
from webapp.links.addresses import addresses_of, lasting_origin
from webapp.links.forms import ExpiryForm, LinkForm, ReportLinkForm, TargetForm
from webapp.links.making import find_target, make_link, set_expiry
from webapp.links.models import TARGETS, Link
from webapp.ui.forms import bound, refusal_on


@collection_view(Role.OWNER)
def new(request: HttpRequest, collection: Collection) -> HttpResponse:
    if not (query := TargetForm(request.GET)).is_valid():
        raise Http404
    ids = {field: query.cleaned_data[field] for field in TARGETS}
    try:
        kind, target = find_target(collection, query.cleaned_data["kind"], ids)
    except InputError:
        raise Http404 from None
    planned = Link(collection=collection, kind=kind, **target)
    form = bound(ReportLinkForm if planned.is_to_a_report else LinkForm, request)
    if form.is_valid():
        with refusal_on(form):
            link = make_link(collection, by=user_of(request), kind=kind, **form.cleaned_data, **ids)
            return redirect("links:detail", collection.pk, link.pk)
    context = {
        "form": form,
        "link": planned,
        "links": Link.objects.of(collection).filter(kind=kind, **ids),
    }
    return render(request, "links/new.html", context)


@collection_view(Role.OWNER)
def detail(request: HttpRequest, collection: Collection, link_id: int) -> HttpResponse:
    link = get_object_or_404(Link.objects.of(collection), pk=link_id)
    last_day = link.expires_at and timezone.localdate(link.expires_at)
    form = bound(ExpiryForm, request, initial={"expires": last_day and last_day.isoformat()})
    if form.is_valid():
        with refusal_on(form):
            set_expiry(link, form.cleaned_data["expires"])
            messages.success(request, "The link’s expiry has been changed.")
            return redirect("links:detail", collection.pk, link.pk)
    context = {
        "form": form,
        "link": link,
        "addresses": addresses_of(link, origin_of(request)),
        "is_public": bool(lasting_origin()),
    }
    return render(request, "links/detail.html", context)


@collection_view(Role.OWNER)
def revoke(request: HttpRequest, collection: Collection, link_id: int) -> HttpResponse:
    link = get_object_or_404(Link.objects.of(collection), pk=link_id)
    if request.method != "POST":
        return render(request, "links/revoke.html", {"link": link})
    messages.success(request, f"“{link}” has been revoked.")
    link.delete()
    return redirect("collections:members", collection.pk)
