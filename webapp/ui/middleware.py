from django.http import HttpRequest, HttpResponse
from django.utils.cache import patch_cache_control
from django.utils.deprecation import MiddlewareMixin


class PrivateResponses(MiddlewareMixin):
    """Keeps pages out of caches, which outlive a login on a shared computer."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if "Cache-Control" not in response:
            patch_cache_control(response, no_store=True)
        if request.headers.get("HX-Request") and response.status_code in (302, 403, 404):
            # A part that refreshes itself must not be replaced by the login or error page.
            return HttpResponse(headers={"HX-Refresh": "true"})
        return response
