from collections.abc import Sequence
from typing import Any

from django import template
from django.urls import reverse

from engine.geometry import Box
from webapp.documents.image_service import whole_page_url
from webapp.documents.images import LONGEST_PX
from webapp.documents.models import Document, Page
from webapp.documents.outlines import Outline
from webapp.documents.tiles import overview_size

register = template.Library()

# Only a hint for the browser: the stylesheet fits the picture to its box.
COVER_SHAPE = 340, 480


@register.simple_tag
def page_image_url(document: Document, number: int, size: str = "thumbnail") -> str:
    path = reverse("api:page-image", args=[document.collection_id, document.pk, number])
    # A volume that gains pages gets a new checksum, so browsers fetch its renumbered pages anew.
    return f"{path}?size={size}&v={document.sha256[:8]}"


@register.simple_tag
def image_service_url(page: Page) -> str:
    """Empty for a page without a picture."""
    ids = [page.document.collection_id, page.document_id, page.number]
    return reverse("api:page-iiif", args=ids) if page.has_image else ""


@register.inclusion_tag("documents/page_image.html")
def page_image(
    page: Page,
    size: str = "thumbnail",
    outlines: Sequence[Outline] = (),
    alt: str = "",
    hits: Sequence[Sequence[Box]] = (),
) -> dict[str, Any]:
    """A page's picture with regions drawn on it. Select `page.document` beforehand."""
    width, height = page.size.fitted(LONGEST_PX[size])
    return {
        "url": page_image_url(page.document, page.number, size),
        "width": width,
        "height": height,
        "outlines": outlines,
        "hits": hits,
        "alt": alt,
        "is_lazy": size == "thumbnail",
    }


@register.inclusion_tag("documents/page_image.html")
def served_image(page: Page, service: str, hits: Sequence[Sequence[Box]] = ()) -> dict[str, Any]:
    """A page's picture from the image service with this base URL."""
    width, height = overview_size(page)
    url = whole_page_url(service, (width, height))
    alt = f"Page {page.number}"
    return {"url": url, "width": width, "height": height, "hits": hits, "alt": alt}


@register.inclusion_tag("documents/page_image.html")
def cover_image(document: Document, alt: str = "") -> dict[str, Any]:
    """A document's first page as a thumbnail, with no query."""
    width, height = COVER_SHAPE
    url = page_image_url(document, 1)
    return {"url": url, "width": width, "height": height, "alt": alt, "is_lazy": True}
