from collections.abc import Iterator

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from engine.audit import rendering
from engine.audit.report import label_of_engine, label_of_language
from engine.genre.vocabulary import genre_label
from webapp.audit import reports, summaries
from webapp.audit.filters import NONE, PageFilters, VolumeFilters
from webapp.audit.keeping_up import KEY
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.documents.analyses import active_runs
from webapp.ui.listing import Listing, listing

VOLUMES_A_PAGE = 25


@collection_view(Role.VIEWER)
def index(request: HttpRequest, collection: Collection) -> HttpResponse:
    audit = reports.Scope(collection).audit()
    context = summaries.overview(collection) | {
        "runs": active_runs(collection, KEY),
        "audit": audit,
        "report": rendering.sections(audit),
    }
    return render(request, "audit/index.html", context)


@collection_view(Role.VIEWER)
def volume_list(request: HttpRequest, collection: Collection) -> HttpResponse:
    volumes = reports.volumes_with_documents().filter(collection=collection)
    shown = listing(request, VolumeFilters, volumes, VOLUMES_A_PAGE)
    context = {
        "listing": shown,
        "table": rendering.volume_table(reports.Scope(collection).volumes(list(shown.page))),
        "narrowed_to": list(_narrowings(collection, shown)),
        "delivery": shown.filters.form.cleaned_data.get("delivery"),
    }
    return render(request, "audit/volumes.html", context)


@collection_view(Role.VIEWER)
def page_list(request: HttpRequest, collection: Collection) -> HttpResponse:
    pages = reports.pages_with_documents().filter(collection=collection)
    shown = listing(request, PageFilters, pages)
    context = {
        "listing": shown,
        "table": rendering.page_table(reports.Scope(collection).pages(shown.page)),
        "narrowed_to": list(_narrowings(collection, shown)),
    }
    return render(request, "audit/pages.html", context)


def _narrowings(collection: Collection, shown: Listing) -> Iterator[tuple[str, object]]:
    """The filters that a link has set, and that the form therefore does not show."""
    given = shown.filters.form.cleaned_data
    if upload := collection.uploads.filter(pk=given.get("delivery")).first():
        yield "Delivery", reports.name_of_delivery(upload)
    if document := collection.documents.filter(pk=given.get("document")).first():
        yield "Document", document
    labels = {"language": label_of_language, "engine": label_of_engine, "genre": genre_label}
    for name, label in labels.items():
        if value := given.get(name):
            yield name.capitalize(), label("" if value == NONE else value) or "Not known"
    for name, label_of_year in [("year_from", "From"), ("year_to", "To")]:
        if given.get(name) is not None:
            yield label_of_year, str(given[name])
