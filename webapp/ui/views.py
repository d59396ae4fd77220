import sys

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.db import connection
from django.http import (
    HttpRequest,
    HttpResponse,
    HttpResponseBadRequest,
    HttpResponseNotFound,
    JsonResponse,
)
from django.template.loader import render_to_string
from django.views import defaults

from engine import limits
from engine.errors import ServerError
from webapp.parts import parts
from webapp.room import require_room
from webapp.ui.middleware import UNDER_LINKS
from webapp.ui.outages import Outage, outage_behind

PAST_A_LIMIT: dict[type[Exception], str] = {
    RequestDataTooBig: (
        f"This request holds more than {limits.REQUEST_BYTES // limits.MIB} MB besides its files. "
        "Send it in parts."
    ),
    TooManyFieldsSent: (
        f"This request has more than {limits.REQUEST_FIELDS:,} fields. Send it in parts."
    ),
    TooManyFilesSent: f"This request has more than {limits.REQUEST_FILES} files. Send a ZIP.",
}
MALFORMED = (
    "This request is malformed, or it names a host that this site does not serve "
    "(see --host, PRESSMARK_URL and PRESSMARK_ALLOWED_HOSTS)."
)


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    connection.ensure_connection()
    try:
        for check in (one for part in parts() for one in part.health):
            check()
        require_room()
    except (OSError, ServerError) as error:
        if not (outage := outage_behind(error)):
            raise
        return JsonResponse({"status": "failing", "detail": outage.detail}, status=503)
    return JsonResponse({"status": "ok"})


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    answer = {"detail": PAST_A_LIMIT.get(type(exception), MALFORMED)}
    if request.path.startswith("/api/"):
        return JsonResponse(answer, status=400)
    # Without the request, which may have been refused before anyone knew whose it is.
    return HttpResponseBadRequest(render_to_string("400.html", answer))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": "Not found."}, status=404)
    if request.path.startswith(UNDER_LINKS):
        # One page for every cause, so that a revoked link looks like one that never was.
        return HttpResponseNotFound(render_to_string("ui/dead_link.html"))
    return defaults.page_not_found(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    """A middleware would miss a disk that fills while the CSRF check reads a form's files."""
    if outage := outage_behind(sys.exception()):
        return outage_response(outage, request.path)
    return defaults.server_error(request)


def outage_response(outage: Outage, path: str) -> HttpResponse:
    """Needs neither the database nor the disk."""
    if path.startswith("/api/"):
        return JsonResponse({"detail": outage.detail}, status=outage.status)
    return outage_page(outage)


def outage_page(outage: Outage) -> HttpResponse:
    page = render_to_string("ui/outage.html", {"outage": outage})
    return HttpResponse(page, status=outage.status)
