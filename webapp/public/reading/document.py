"""One document: its record and, if the link shows pages, one of those."""

from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from engine.pages.contents import Note, Table
from engine.text.layer import Source
from webapp.contents.sheets import rows_of
from webapp.documents.models import Document
from webapp.intake.models import Description
from webapp.links.access import Holder
from webapp.public.facts import facts_of, machine_made
from webapp.public.reading.pictures import service_of, thumbnail_of
from webapp.public.records import public_records
from webapp.public.regions import sure_parts
from webapp.search.query import Query
from webapp.text.summaries import view_of
from webapp.ui.listing import paginate

THUMBNAILS_SHOWN = 24
# The rest of what members are told of a page's text names files and the site's set-up.
OF_THE_TEXT = ("typed", "pieces", "marks", "found", "earlier", "later")


def document_context(
    request: HttpRequest, holder: Holder, document: Document, typed: str
) -> dict[str, Any]:
    if not (record := next(public_records(holder, [document.pk]), None)):
        raise Http404
    facts = facts_of(record)
    context = {"record": record, "facts": facts, "machine_made": machine_made(facts.values())}
    if holder.link.shows_pages:
        context |= _page_context(request, holder, document, typed)
    return context


def _page_context(
    request: HttpRequest, holder: Holder, document: Document, typed: str
) -> dict[str, Any]:
    position = paginate(request, range(document.page_count), per_page=1)
    page = get_object_or_404(document.pages, number=position.number)
    sheets = Paginator(document.pages.defer("text"), THUMBNAILS_SHOWN)
    sheet = sheets.get_page(1 + (page.number - 1) // THUMBNAILS_SHOWN)
    text = view_of(page, typed, with_doubts=False)
    parts = [one.part for one in sure_parts(page)]
    tables = [one for one in parts if isinstance(one, Table) and one.grid]
    layer = text["in_use"] and text["in_use"].layer
    sections = Description.objects.filter(document=document).values_list("contents", flat=True)
    return {
        "page": page,
        "position": position,
        "service": service_of(holder, page),
        "manifest": holder.url("iiif-manifest", document.uuid),
        "sheet": sheet,
        "thumbnails": [(other, thumbnail_of(holder, other)) for other in sheet],
        "text": {name: text[name] for name in OF_THE_TEXT},
        "is_born_digital": layer and layer.source == Source.PDF,
        "misfits": layer and page.has_image and layer.is_of_another_shape(*page.size),
        "contents": sections.first(),
        "notes": [one for one in parts if isinstance(one, Note)],
        "tables": [(one, rows_of(one, Query.of(typed))) for one in tables],
    }
