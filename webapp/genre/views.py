from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.documents.analyses import active_runs
from webapp.genre.filters import GenreFilters
from webapp.genre.models import DocumentGenre
from webapp.genre.summaries import genre_bars
from webapp.ui.listing import listing


@collection_view(Role.VIEWER)
def index(request: HttpRequest, collection: Collection) -> HttpResponse:
    results = DocumentGenre.objects.filter(collection=collection).select_related("document")
    context = {
        "listing": listing(request, GenreFilters, results.defer("scores", "views")),
        "bars": genre_bars(collection),
        "runs": active_runs(collection, "genre"),
        "missing": collection.documents.filter(genre_result=None).count(),
    }
    return render(request, "genre/index.html", context)
