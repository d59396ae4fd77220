from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from webapp.audit import summaries
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.documents.analyses import active_runs


@collection_view(Role.VIEWER)
def index(request: HttpRequest, collection: Collection) -> HttpResponse:
    context = summaries.overview(collection) | {"runs": active_runs(collection, "audit")}
    return render(request, "audit/index.html", context)
