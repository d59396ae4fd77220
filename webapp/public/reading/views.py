"""None of these reads the session, so a member sees what a stranger does."""

from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from webapp.documents.models import Document
from webapp.documents.tiles import thumbnail_size
from webapp.links.access import Holder, link_view
from webapp.links.models import WITH_DOCUMENTS, Kind
from webapp.public.iiif.images import picture_response
from webapp.public.reading.deliveries import pictured_page
from webapp.public.reading.document import document_context
from webapp.public.reading.listing import list_context
from webapp.public.reading.reports import shared_report
from webapp.text.summaries import LONGEST_QUERY


@link_view(*Kind)
@require_safe
def index(request: HttpRequest, holder: Holder) -> HttpResponse:
    if holder.link.kind == Kind.DOCUMENT:
        return _document(request, holder, get_object_or_404(holder.documents()))
    if holder.link.is_to_a_report:
        return _render(request, holder, "report", {"report": shared_report(holder)})
    context = list_context(request, holder, _parameter(request, "q"), _parameter(request, "genre"))
    return _render(request, holder, "collection", context)


@link_view(*WITH_DOCUMENTS)
@require_safe
def document(request: HttpRequest, holder: Holder, uuid: UUID) -> HttpResponse:
    return _document(request, holder, holder.document(uuid))


@link_view(Kind.DELIVERY_REPORT, needs_pages=True)
@require_safe
def finding_picture(request: HttpRequest, holder: Holder, finding_id: int) -> HttpResponse:
    page = pictured_page(holder, finding_id)
    size = ",".join(map(str, thumbnail_size(page)))
    asked = {"region": "full", "size": size, "rotation": "0", "file_name": "default.jpg"}
    return picture_response(request, page, **asked)


def _document(request: HttpRequest, holder: Holder, document: Document) -> HttpResponse:
    context = document_context(request, holder, document, _parameter(request, "q"))
    return _render(request, holder, "document", context)


def _parameter(request: HttpRequest, name: str) -> str:
    return request.GET.get(name, "").replace("\0", "").strip()[:LONGEST_QUERY]


def _render(
    request: HttpRequest, holder: Holder, template: str, context: dict[str, Any]
) -> HttpResponse:
    link = holder.link
    frame = {"home": holder.path("index"), "shows_pages": link.shows_pages}
    if link.kind == Kind.COLLECTION:
        frame |= {"collection_name": link.collection.name, "oai": holder.url("oai")}
        if link.shows_pages:
            frame["iiif"] = holder.url("iiif-collection")
    return render(request, f"public/{template}.html", frame | context)
