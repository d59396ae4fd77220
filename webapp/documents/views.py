from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from webapp.accounts.models import user_of
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.collections.sections import switches
from webapp.collections.views import editing
from webapp.documents import analyses
from webapp.documents.filters import document_filters
from webapp.documents.matches import attach_matches
from webapp.documents.models import Document
from webapp.ui.listing import listing, paginate

THUMBNAILS_SHOWN = 48


@collection_view(Role.VIEWER)
def index(request: HttpRequest, collection: Collection) -> HttpResponse:
    documents = listing(
        request, document_filters(), analyses.with_columns(collection.documents.all())
    )
    attach_matches(documents.page, documents.search)
    columns = [column for column in analyses.columns() if column.is_on_pages]
    context = {
        "listing": documents,
        "columns": columns,
        "rows": [(document, _cells(document, columns)) for document in documents.page],
    }
    return render(request, "documents/index.html", context)


def _cells(document: Document, columns: list[analyses.Column]) -> list[tuple[analyses.Column, str]]:
    values = ((column, getattr(document, column.name)) for column in columns)
    return [(column, "–" if value is None else column.display(value)) for column, value in values]


@collection_view(Role.VIEWER)
def detail(request: HttpRequest, collection: Collection, document_id: int) -> HttpResponse:
    document = get_object_or_404(collection.documents, pk=document_id)
    position = paginate(request, range(document.page_count), per_page=1)
    page = document.pages.get(number=position.number)
    sheets = Paginator(document.pages.defer("text"), THUMBNAILS_SHOWN)
    sheet = sheets.page(1 + (page.number - 1) // THUMBNAILS_SHOWN)
    outlines = analyses.outlines_of(list(sheet))
    context = {
        "document": document,
        "page": page,
        "position": position,
        "outlines": outlines[page.pk],
        "sheet": sheet,
        "thumbnails": [(other, outlines[other.pk]) for other in sheet],
        "panels": analyses.panels_of(document, page),
    }
    return render(request, "documents/detail.html", context)


@collection_view(Role.EDITOR)
def rename(request: HttpRequest, collection: Collection, document_id: int) -> HttpResponse:
    return editing.rename(request, get_object_or_404(collection.documents, pk=document_id))


@collection_view(Role.OWNER)
def delete(request: HttpRequest, collection: Collection, document_id: int) -> HttpResponse:
    return editing.confirm_deletion(
        request,
        get_object_or_404(collection.documents, pk=document_id),
        consequence="Its pages and results go with it.",
        then=reverse("documents:index", args=[collection.pk]),
    )


@collection_view(Role.EDITOR)
@require_POST
def analyse(request: HttpRequest, collection: Collection, key: str) -> HttpResponse:
    if key not in dict(switches()):
        raise Http404
    run = analyses.start_analysis(collection, key, by=user_of(request))
    return redirect(run.result_url)
