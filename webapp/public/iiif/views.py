from collections.abc import Callable
from uuid import UUID

from django.core.paginator import InvalidPage, Paginator
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.gzip import gzip_page

from webapp.collections.access import View
from webapp.documents.models import Document
from webapp.links.access import WITH_DOCUMENTS, Holder, link_view
from webapp.links.models import Kind
from webapp.public.iiif import annotations, search_results, searching
from webapp.public.iiif.collection import collection_part, whole_collection
from webapp.public.iiif.cors import for_any_origin
from webapp.public.iiif.manifest import manifest_of
from webapp.public.iiif.resources import PRESENTATION, Canvas, Json
from webapp.search.query import Query
from webapp.text.summaries import LONGEST_QUERY

# An answer has all the hits of so many canvases.
CANVASES_AN_ANSWER = 10

Writer = Callable[[search_results.Results], Json]


def iiif_view(*kinds: Kind) -> Callable[[View], View]:
    # A manifest repeats its long addresses for every page, and so compresses very well.
    return lambda view: for_any_origin(link_view(*kinds, needs_pages=True)(gzip_page(view)))


@iiif_view(Kind.COLLECTION)
def collection(request: HttpRequest, holder: Holder) -> HttpResponse:
    services = _search_services(holder, "iiif-collection-search")
    return _presentation(whole_collection(holder) | services)


@iiif_view(Kind.COLLECTION)
def part(request: HttpRequest, holder: Holder, number: int) -> HttpResponse:
    return _presentation(collection_part(holder, number))


@iiif_view(*WITH_DOCUMENTS)
def manifest(request: HttpRequest, holder: Holder, uuid: UUID) -> HttpResponse:
    services = _search_services(holder, "iiif-search", uuid)
    return _presentation(manifest_of(holder, holder.document(uuid)) | services)


@iiif_view(*WITH_DOCUMENTS)
def text(request: HttpRequest, holder: Holder, uuid: UUID, number: int) -> HttpResponse:
    return _presentation(annotations.text_page(Canvas.of(holder, uuid, holder.page(uuid, number))))


@iiif_view(*WITH_DOCUMENTS)
def regions(request: HttpRequest, holder: Holder, uuid: UUID, number: int) -> HttpResponse:
    canvas = Canvas.of(holder, uuid, holder.page(uuid, number))
    return _presentation(annotations.regions_page(canvas))


@iiif_view(Kind.COLLECTION)
def search_collection(request: HttpRequest, holder: Holder, write: Writer) -> HttpResponse:
    return _search(request, holder, None, write)


@iiif_view(*WITH_DOCUMENTS)
def search(request: HttpRequest, holder: Holder, uuid: UUID, write: Writer) -> HttpResponse:
    return _search(request, holder, holder.document(uuid), write)


def _search(
    request: HttpRequest, holder: Holder, document: Document | None, write: Writer
) -> HttpResponse:
    typed = request.GET.get("q", "")
    if len(typed) > LONGEST_QUERY:
        return JsonResponse({"detail": f"q takes at most {LONGEST_QUERY} characters."}, status=400)
    query = Query.of(typed)
    found = Paginator(searching.pages_found(holder, document, query), CANVASES_AN_ANSWER)
    try:
        keys = found.page(request.GET.get("page") or 1)
    except InvalidPage:
        detail = f"page must be a number from 1 to {found.num_pages}."
        return JsonResponse({"detail": detail}, status=400)
    results = search_results.Results(
        service=holder.origin + request.path,
        typed=typed,
        ignored=sorted(request.GET.keys() - {"q", "page"}),
        hits=searching.hits_on(holder, list(keys), query, name_manifests=document is None),
        number=keys.number,
        last=found.num_pages,
    )
    return _json_ld(write(results))


def _search_services(holder: Holder, route: str, *arguments: object) -> Json:
    addresses = (holder.url(f"{route}-{version}", *arguments) for version in (1, 2))
    return {"service": search_results.services(*addresses)}


def _presentation(resource: Json) -> HttpResponse:
    return _json_ld({"@context": PRESENTATION, **resource}, f';profile="{PRESENTATION}"')


def _json_ld(content: Json, parameters: str = "") -> HttpResponse:
    return JsonResponse(
        content,
        content_type=f"application/ld+json{parameters}",
        json_dumps_params={"separators": (",", ":")},
    )
