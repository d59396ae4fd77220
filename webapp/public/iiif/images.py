"""The IIIF Image API under a link."""

import logging
from http import HTTPStatus
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.urls import path

from engine.errors import InputError, ServerError
from engine.sandbox import SandboxError
from webapp.documents import image_service
from webapp.documents.image_service import pictured
from webapp.documents.models import Page
from webapp.links.access import WITH_DOCUMENTS, Holder, link_view
from webapp.public.iiif.cors import for_any_origin
from webapp.public.iiif.shares import BusyError, HoldersShare

logger = logging.getLogger(__name__)

RETRY = {"Retry-After": "2", "Access-Control-Expose-Headers": "Retry-After"}


@for_any_origin
@link_view(*WITH_DOCUMENTS, needs_pages=True)
def base(request: HttpRequest, holder: Holder, uuid: UUID, number: int) -> HttpResponse:
    pictured(holder.page(uuid, number))
    return image_service.base_response(holder.url("iiif-image", uuid, number))


@for_any_origin
@link_view(*WITH_DOCUMENTS, needs_pages=True)
def info(request: HttpRequest, holder: Holder, uuid: UUID, number: int) -> HttpResponse:
    page = pictured(holder.page(uuid, number))
    return image_service.info_response(request, page, holder.url("iiif-image", uuid, number))


@for_any_origin
def cutout(request: HttpRequest, secret: str, **asked: Any) -> HttpResponseBase:
    try:
        # Before any query: under a flood, refusing is most of the server's work.
        HoldersShare(secret).refuse_if_spent()
        return _cutout(request, secret, **asked)
    except BusyError as error:
        return JsonResponse({"detail": str(error)}, status=error.status, headers=RETRY)


@link_view(*WITH_DOCUMENTS, needs_pages=True)
def _cutout(
    request: HttpRequest, holder: Holder, uuid: UUID, number: int, **asked: str
) -> HttpResponse:
    return within_share(request, holder, pictured(holder.page(uuid, number)), **asked)


def within_share(request: HttpRequest, holder: Holder, page: Page, **asked: str) -> HttpResponse:
    """The one way by which a holder gets a picture. The caller has checked access."""
    try:
        return image_service.cutout_response(request, page, HoldersShare(holder.secret), **asked)
    except InputError as error:
        return JsonResponse({"detail": str(error)}, status=HTTPStatus.BAD_REQUEST)
    except (SandboxError, ServerError, OSError) as error:
        # The cause is for those who run the site.
        logger.error(
            "Page %d of document %s was not drawn: %s", page.number, page.document.uuid, error
        )
        detail = "This picture cannot be drawn now. If it goes on, tell whoever gave you the link."
        return JsonResponse({"detail": detail}, status=HTTPStatus.INTERNAL_SERVER_ERROR)


BASE = "iiif/images/<uuid:uuid>/<int:number>"
urlpatterns = [
    path(BASE, base, name="iiif-image"),
    path(f"{BASE}/info.json", info, name="iiif-image-info"),
    path(f"{BASE}/<region>/<size>/<rotation>/<file_name>", cutout, name="iiif-image-cutout"),
]
