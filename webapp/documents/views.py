from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import F
from django.db.models.functions import Abs
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from webapp.accounts.models import user_of
from webapp.collections import bin
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.collections.sections import switches
from webapp.collections.views import editing
from webapp.documents import analyses, choosing, deleting
from webapp.documents.binning import Documents
from webapp.documents.filters import document_filters
from webapp.documents.matches import attach_matches
from webapp.documents.models import Document, Page
from webapp.ui.forms import refusal_as_message
from webapp.ui.listing import listing, paginate
from webapp.ui.templatetags.ui import counted

THUMBNAILS_SHOWN = 48
DOCUMENTS_NAMED = 10


@collection_view(Role.VIEWER)
def index(request: HttpRequest, collection: Collection) -> HttpResponse:
    columns = [column for column in analyses.columns() if column.is_on_pages]
    doubts = {f"doubts_{one.name}": one.is_doubtful for one in columns if one.is_doubtful}
    rows = analyses.with_columns(collection.documents.annotate(**doubts))
    documents = listing(request, document_filters(), rows)
    attach_matches(documents.page, documents.search, request.GET.get("within", ""))
    context = {
        "listing": documents,
        "columns": columns,
        "notes": analyses.search_notes(collection) if documents.search else [],
        "rows": [(one, [_cell(one, column) for column in columns]) for one in documents.page],
    }
    return render(request, "documents/index.html", context)


def _cell(document: Document, column: analyses.Column) -> tuple[analyses.Column, str, bool]:
    value = getattr(document, column.name)
    is_doubtful = getattr(document, f"doubts_{column.name}", False)
    return column, "–" if value is None else column.display(value), is_doubtful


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
        "pictured": None if page.has_image else _nearest_with_picture(page),
        "outlines": outlines[page.pk],
        "sheet": sheet,
        "thumbnails": [(other, outlines[other.pk]) for other in sheet],
        "panels": analyses.panels_of(document, page),
    }
    return render(request, "documents/detail.html", context)


def _nearest_with_picture(page: Page) -> int | None:
    pictured = page.document.pages.exclude(original=None).values_list("number", flat=True)
    return pictured.order_by(Abs(F("number") - page.number), "-number").first()


@collection_view(Role.EDITOR)
def rename(request: HttpRequest, collection: Collection, document_id: int) -> HttpResponse:
    return editing.rename(request, get_object_or_404(collection.documents, pk=document_id))


@collection_view(Role.OWNER)
def delete(request: HttpRequest, collection: Collection, document_id: int) -> HttpResponse:
    return editing.confirm_deletion(
        request,
        get_object_or_404(collection.documents, pk=document_id),
        consequence="Its pages and results go with it, and so does ground truth made of them.",
        then=reverse("documents:index", args=[collection.pk]),
    )


@collection_view(Role.OWNER)
def delete_many(request: HttpRequest, collection: Collection) -> HttpResponse:
    back = choosing.address_of_list(request, collection)
    if request.method == "POST":
        return _delete_confirmed(request, collection, back)
    if not (ids := choosing.chosen_on_list(request, collection)):
        messages.warning(request, "Tick the documents that you want to delete.")
        return redirect(back)
    named = collection.documents.in_bulk(ids[:DOCUMENTS_NAMED])
    context = {
        "ids": choosing.as_field(ids),
        "count": len(ids),
        "is_everything": len(ids) == collection.documents.count(),
        "named": [named[pk] for pk in ids if pk in named],
        "unnamed": len(ids) - len(named),
        "learned_by": bin.learned_from(collection, Documents.key, ids),
        "days": bin.KEPT.days,
        "back": back,
    }
    return render(request, "documents/delete_many.html", context)


def _delete_confirmed(request: HttpRequest, collection: Collection, back: str) -> HttpResponse:
    ids = choosing.still_there(collection, choosing.confirmed(request))
    batch = deleting.delete_documents(collection, ids, by=user_of(request))
    if not batch.count:
        messages.warning(request, "Those documents have already been deleted.")
        return redirect(back)
    done = (
        "document is being,documents are being"
        if batch.run
        else "document has been,documents have been"
    )
    undo = reverse("documents:restore-many", args=[collection.pk], query={"batch": batch.key})
    messages.success(request, f"{counted(batch.count, done)} deleted.", extra_tags=undo)
    return redirect(batch.run or back)


@collection_view(Role.OWNER)
@require_POST
def restore_many(request: HttpRequest, collection: Collection) -> HttpResponse:
    with refusal_as_message(request):
        key = request.GET.get("batch", "")
        batch = deleting.restore_documents(collection, key, by=user_of(request))
        if batch.run:
            return redirect(batch.run)
        if batch.count or not batch.problems:
            restored = counted(batch.count, "document has,documents have")
            messages.success(request, f"{restored} been restored.")
        if batch.problems:
            stay = counted(len(batch.problems), "document stays,documents stay")
            messages.error(request, f"{stay} in the bin. {batch.problems[0]}")
            return redirect("collections:bin", collection.pk)
    return redirect("documents:index", collection.pk)


@collection_view(Role.EDITOR)
@require_POST
def analyse(request: HttpRequest, collection: Collection, key: str) -> HttpResponse:
    if key not in dict(switches()):
        raise Http404
    run = analyses.start_analysis(collection, key, by=user_of(request))
    return redirect(run.result_url)
