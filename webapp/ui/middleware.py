from django.http import HttpRequest, HttpResponse
from django.utils.cache import patch_cache_control
from django.utils.deprecation import MiddlewareMixin

# The rest of such a path begins with a link's secret.
UNDER_LINKS = "/shared/"
DISCREET_HEADERS = {"Referrer-Policy": "no-referrer", "X-Robots-Tag": "noindex"}


class UnderLinks(MiddlewareMixin):
    """Keeps a link's address from other sites and search engines, and its holder anonymous.

    It stands outermost, to see every error and redirect. A member who opens a link is a holder
    like any other, and so sees what they will.
    """

    def process_request(self, request: HttpRequest) -> None:
        if request.path.startswith(UNDER_LINKS):
            request.COOKIES = {}

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if request.path.startswith(UNDER_LINKS):
            response.cookies.clear()
            for name, value in DISCREET_HEADERS.items():
                response[name] = value
        return response


class PrivateResponses(MiddlewareMixin):
    """Keeps pages out of caches, which outlive a login on a shared computer."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if "Cache-Control" not in response:
            patch_cache_control(response, no_store=True)
        if request.headers.get("HX-Request") and response.status_code in (302, 403, 404):
            # A part that refreshes itself must not be replaced by the login or error page.
            return HttpResponse(headers={"HX-Refresh": "true"})
        return response
