"""A holder's pictures all come from the image service, so that its limits apply."""

from typing import NamedTuple

from webapp.documents.image_service import whole_page_url
from webapp.documents.models import Page
from webapp.documents.tiles import thumbnail_size
from webapp.links.access import Holder


class Thumbnail(NamedTuple):
    url: str
    width: int
    height: int


def service_of(holder: Holder, page: Page) -> str:
    """A path, since the site may be reached by a name that its policy on content does not allow."""
    return holder.path("iiif-image", page.document.uuid, page.number)


def thumbnail_of(holder: Holder, page: Page) -> Thumbnail | None:
    if not page.has_image:
        return None
    size = thumbnail_size(page)
    return Thumbnail(whole_page_url(service_of(holder, page), size), *size)
