import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from uuid import UUID

from django.core.paginator import InvalidPage, Paginator
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.views.decorators.gzip import gzip_page

from webapp.batching import BATCH, in_batches
from webapp.collections.access import View
from webapp.documents.image_service import error_response
from webapp.documents.models import Document
from webapp.links.access import Holder, link_view
from webapp.links.models import WITH_DOCUMENTS, Kind
from webapp.public.iiif import annotations, search_results, searching
from webapp.public.iiif.collection import collection_part, whole_collection
from webapp.public.iiif.cors import for_any_origin
from webapp.public.iiif.manifest import manifest_of
from webapp.public.iiif.resources import PRESENTATION, Canvas, Json
from webapp.search.query import Query
from webapp.text.summaries import LONGEST_QUERY

# An answer has all the hits of so many canvases.
CANVASES_AN_ANSWER = 10
JSON_LD = "application/ld+json"
PRESENTATION_TYPE = f'{JSON_LD};profile="{PRESENTATION}"'

_dumps = partial(json.dumps, separators=(",", ":"))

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
def manifest(request: HttpRequest, holder: Holder, uuid: UUID) -> StreamingHttpResponse:
    head, canvases = manifest_of(holder, holder.document(uuid))
    head = {"@context": PRESENTATION, **head, **_search_services(holder, "iiif-search", uuid)}
    return StreamingHttpResponse(_with_items(head, canvases), content_type=PRESENTATION_TYPE)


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
        return error_response(f"q takes at most {LONGEST_QUERY} characters.")
    found = Paginator(searching.pages_found(holder, document, Query.of(typed)), CANVASES_AN_ANSWER)
    try:
        keys = found.page(request.GET.get("page") or 1)
    except InvalidPage:
        return error_response(f"page must be a number from 1 to {found.num_pages}.")
    results = search_results.Results(
        service=holder.origin + request.path,
        typed=typed,
        ignored=sorted(request.GET.keys() - {"q", "page"}),
        hits=searching.hits_on(holder, list(keys), typed, name_manifests=document is None),
        number=keys.number,
        last=found.num_pages,
    )
    return HttpResponse(_dumps(write(results)), JSON_LD)


def _search_services(holder: Holder, route: str, *arguments: object) -> Json:
    addresses = (holder.url(f"{route}-{version}", *arguments) for version in (1, 2))
    return {"service": search_results.services(*addresses)}


def _presentation(resource: Json) -> HttpResponse:
    return HttpResponse(_dumps({"@context": PRESENTATION, **resource}), PRESENTATION_TYPE)


def _with_items(head: Json, items: Iterable[Json]) -> Iterator[str]:
    """As one object, which for 20,000 pages is 32 MB long."""
    yield _dumps(head)[:-1] + ',"items":['
    for place, some in enumerate(in_batches(items, BATCH)):
        yield "," * bool(place) + _dumps(some)[1:-1]
    yield "]}"
