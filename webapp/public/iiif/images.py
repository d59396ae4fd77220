"""The IIIF Image API under a link."""

import logging
from http import HTTPStatus
from uuid import UUID

from django.http import HttpRequest, HttpResponse

from engine.errors import InputError, ServerError
from engine.sandbox import SandboxError
from webapp.documents import image_service
from webapp.documents.image_service import error_response, pictured
from webapp.documents.models import Page
from webapp.documents.tiles import HOLDERS
from webapp.links.access import Holder, link_view
from webapp.links.models import WITH_DOCUMENTS
from webapp.public.iiif.cors import for_any_origin

logger = logging.getLogger(__name__)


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
@link_view(*WITH_DOCUMENTS, needs_pages=True)
def cutout(
    request: HttpRequest, holder: Holder, uuid: UUID, number: int, **asked: str
) -> HttpResponse:
    return picture_response(request, pictured(holder.page(uuid, number)), **asked)


def picture_response(request: HttpRequest, page: Page, **asked: str) -> HttpResponse:
    """The one way by which a holder gets a picture. The caller has checked access."""
    try:
        return image_service.cutout_response(request, page, HOLDERS, **asked)
    except InputError as error:
        return error_response(str(error))
    except (SandboxError, ServerError, OSError) as error:
        # The cause is for those who run the site.
        logger.error(
            "Page %d of document %s was not drawn: %s", page.number, page.document.uuid, error
        )
        detail = "This picture cannot be drawn now. If it goes on, tell whoever gave you the link."
        return error_response(detail, HTTPStatus.INTERNAL_SERVER_ERROR)
