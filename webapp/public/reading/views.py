from uuid import UUID

from django.http import HttpRequest, HttpResponse

from webapp.links.access import WITH_DOCUMENTS, Holder, link_view
from webapp.links.models import Kind


@link_view(*Kind)
def index(request: HttpRequest, holder: Holder) -> HttpResponse:
    return HttpResponse(holder.link.collection.name, content_type="text/plain")


@link_view(*WITH_DOCUMENTS)
def document(request: HttpRequest, holder: Holder, uuid: UUID) -> HttpResponse:
    return HttpResponse(holder.document(uuid).name, content_type="text/plain")
