"""A page by the IIIF Image API 3.0, for members and links' holders alike. Callers check access."""

from http import HTTPStatus

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.utils.cache import get_conditional_response, patch_vary_headers
from django.utils.crypto import salted_hmac

from engine.reading.tiling import TILE_PX, levels, reduced
from webapp.documents import image_requests
from webapp.documents.models import Page
from webapp.documents.tiles import Share, full_size, page_cutout

CONTEXT = "http://iiif.io/api/image/3/context.json"
JSON_LD = f'application/ld+json;profile="{CONTEXT}"'
EXTRA_FEATURES = ["mirroring", "regionByPct", "rotationBy90s", "sizeByConfinedWh", "sizeByPct"]


def error_response(detail: str, status: int = HTTPStatus.BAD_REQUEST) -> HttpResponse:
    """IIIF prescribes no body, so it is that of the API's errors."""
    return JsonResponse({"detail": detail}, status=status)


def pictured(page: Page) -> Page:
    """A page without a picture has no service."""
    if not page.has_image:
        raise Http404
    return page


def whole_page_url(base_url: str, size: tuple[int, int]) -> str:
    return f"{base_url}/full/{size[0]},{size[1]}/0/default.jpg"


def base_response(base_url: str) -> HttpResponse:
    return HttpResponseRedirect(f"{base_url}/info.json", status=303)


def info_response(request: HttpRequest, page: Page, base_url: str) -> HttpResponse:
    full = full_size(page)
    sizes = (reduced(full, level) for level in reversed(levels(full)))
    info = {
        "@context": CONTEXT,
        "id": base_url,
        "type": "ImageService3",
        "protocol": "http://iiif.io/api/image",
        "profile": "level1",
        "width": full[0],
        "height": full[1],
        "maxWidth": image_requests.MOST_SIDE_PX,
        "maxHeight": image_requests.MOST_SIDE_PX,
        "maxArea": image_requests.MOST_PIXELS,
        "sizes": [
            {"width": width, "height": height}
            for width, height in filter(image_requests.is_within_limits, sizes)
        ],
        "tiles": [{"width": TILE_PX, "scaleFactors": [2**level for level in levels(full)]}],
        "extraQualities": ["color", "gray"],
        "extraFeatures": EXTRA_FEATURES,
    }
    is_plain = (
        request.accepts("application/json")
        and not request.accepts(JSON_LD)
        and not request.accepts("application/ld+json")
    )
    response = JsonResponse(info, content_type="application/json" if is_plain else JSON_LD)
    patch_vary_headers(response, ["Accept"])
    return response


def cutout_response(request: HttpRequest, page: Page, share: Share, **asked: str) -> HttpResponse:
    try:
        cutout = image_requests.read_cutout(full_size(page), **asked)
    except image_requests.UpscalingError as error:
        return error_response(str(error), HTTPStatus.NOT_IMPLEMENTED)
    shown = f"{page.pk} {page.original_id} {page.index} {cutout}"
    etag = f'"{salted_hmac(__name__, shown, algorithm="sha256").hexdigest()[:32]}"'
    response = get_conditional_response(request, etag) or HttpResponse(
        page_cutout(page, cutout, share), content_type="image/jpeg"
    )
    # A browser asks each time whether it may still show its copy, so revoking works at once.
    response["Cache-Control"], response["ETag"] = "private, no-cache", etag
    return response
