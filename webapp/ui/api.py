"""How every API route is addressed, reads its input and fails."""

import logging
from collections.abc import Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse, HttpResponseBadRequest
from django.template.loader import render_to_string
from rest_framework import exceptions, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter
from rest_framework.serializers import Serializer, as_serializer_error
from rest_framework.views import exception_handler

from engine.errors import InputError, ServerError
from engine.sandbox import SandboxError
from webapp.ui.outages import outage_behind
from webapp.ui.views import outage_page

logger = logging.getLogger(__name__)


class Router(SimpleRouter):
    """Routes with numeric ids, in which a change is a PATCH: there is no PUT."""

    def __init__(self) -> None:
        super().__init__(use_regex_path=False)
        self._default_value_pattern = "int"

    def get_method_map(self, viewset: Any, method_map: Mapping[str, str]) -> dict[str, str]:
        methods = super().get_method_map(viewset, method_map)
        return {method: name for method, name in methods.items() if method != "put"}


def validated(serializer_class: type[Serializer], request: Request) -> dict[str, Any]:
    serializer = serializer_class(data=request.data)
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data


def handle_exception(error: Exception, context: dict[str, Any]) -> HttpResponse | None:
    # Someone who followed a download's link is shown a page.
    wants_page = context["request"].headers.get("Accept", "").startswith("text/html")
    if isinstance(error, InputError):
        if wants_page and context["request"].method == "GET":
            return HttpResponseBadRequest(render_to_string("400.html", {"detail": str(error)}))
        error = exceptions.ValidationError({"detail": str(error)})
    elif isinstance(error, ValidationError):
        error = exceptions.ValidationError(as_serializer_error(error))
    elif isinstance(error, SandboxError):
        return Response({"detail": str(error)}, status.HTTP_422_UNPROCESSABLE_ENTITY)
    elif isinstance(error, OSError | ServerError) and (outage := outage_behind(error)):
        logger.error("A request met a fault of the server: %s", error)
        if wants_page:
            return outage_page(outage)
        return Response({"detail": outage.detail}, outage.status)
    elif isinstance(error, Http404):
        # One answer for all, so that what is hidden looks like what does not exist.
        error = exceptions.NotFound()
    return exception_handler(error, context)
