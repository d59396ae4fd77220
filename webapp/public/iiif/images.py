"""The IIIF Image API under a link. A page without a picture has no service."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.urls import path

from webapp.links.access import WITH_DOCUMENTS, Holder, link_view
from webapp.public.iiif.cors import for_any_origin


@for_any_origin
@link_view(*WITH_DOCUMENTS, needs_pages=True)
def base(request: HttpRequest, holder: Holder, uuid: UUID, number: int) -> HttpResponse:
    holder.page(uuid, number)
    location = holder.url("iiif-image", uuid, number) + "/info.json"
    return HttpResponse(status=303, headers={"Location": location})


urlpatterns = [path("iiif/images/<uuid:uuid>/<int:number>", base, name="iiif-image")]
