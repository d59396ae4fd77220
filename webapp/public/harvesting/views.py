from http import HTTPStatus

from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from webapp.links.access import Holder, link_view
from webapp.links.models import Kind
from webapp.public.harvesting.provider import BehindError
from webapp.public.harvesting.server import Server

RETRY_AFTER_S = 10


@csrf_exempt
@link_view(Kind.COLLECTION)
@require_http_methods(["GET", "HEAD", "POST"])
def oai(request: HttpRequest, holder: Holder) -> HttpResponse:
    arguments = request.GET.copy()
    arguments.update(request.POST)
    try:
        answer = Server(holder, arguments).answer()
    except BehindError:
        return HttpResponse(
            "Many records have just changed. Send the same request again shortly.\n",
            content_type="text/plain; charset=utf-8",
            status=HTTPStatus.SERVICE_UNAVAILABLE,
            headers={"Retry-After": RETRY_AFTER_S},
        )
    return HttpResponse(answer, content_type="text/xml; charset=utf-8")
