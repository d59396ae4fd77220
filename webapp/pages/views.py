from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.documents.analyses import active_runs
from webapp.pages import summaries
from webapp.pages.filters import PageFilters
from webapp.pages.models import results_with_pages
from webapp.ui.listing import listing


@collection_view(Role.VIEWER)
def index(request: HttpRequest, collection: Collection) -> HttpResponse:
    results = results_with_pages().filter(collection=collection)
    shown = listing(request, PageFilters, results)
    counts = summaries.counts(results)
    document_id = shown.filters.form.cleaned_data.get("document")
    context = {
        "listing": shown,
        "counts": counts,
        "bars": summaries.document_bars(collection),
        "document": collection.documents.filter(pk=document_id).first(),
        "runs": active_runs(collection, "pages"),
        "missing": summaries.page_count(collection) - counts["analysed"],
    }
    return render(request, "pages/index.html", context)
