from django.conf import settings
from django.urls import URLPattern, URLResolver, include, path
from drf_spectacular.views import SpectacularJSONAPIView

from webapp.ui.views import health

APPS = [app.removeprefix("webapp.") for app in settings.INSTALLED_APPS if app.startswith("webapp.")]
# These two have no addresses of their own.
APPS = [app for app in APPS if app not in ("ui", "search")]

api_patterns: list[URLPattern | URLResolver] = [
    path("schema/", SpectacularJSONAPIView.as_view(), name="schema"),
    *(path("", include(f"webapp.{app}.api")) for app in APPS),
]
urlpatterns = [
    path("healthz", health, name="health"),
    path("api/v1/", include((api_patterns, "api"))),
    *(path("", include(f"webapp.{app}.urls")) for app in APPS),
]
handler400 = "webapp.ui.views.bad_request"
handler404 = "webapp.ui.views.not_found"
handler500 = "webapp.ui.views.server_error"
