"""A viewer runs on another site, so IIIF's routes, and they alone, answer scripts of any origin."""

from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.views.decorators.http import require_safe

from webapp.collections.access import View
from webapp.documents.image_service import error_response

PREFLIGHT = {
    "Access-Control-Allow-Methods": "GET, HEAD",
    "Access-Control-Allow-Headers": "Accept, Content-Type",
    "Access-Control-Max-Age": "3600",
}


def for_any_origin(view: View) -> View:
    """Goes outside `link_view`, so that a viewer can also tell its user that a link has ended."""

    @login_not_required
    @wraps(view)
    def opened(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        response: HttpResponseBase = HttpResponse(status=204, headers=PREFLIGHT)
        if request.method != "OPTIONS":
            try:
                response = require_safe(view)(request, **kwargs)
            except Http404:
                response = error_response("Not found.", 404)
        response["Access-Control-Allow-Origin"] = "*"
        return response

    return opened
