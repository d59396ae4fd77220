from django.conf import settings
from django.urls import URLPattern, URLResolver, include, path
from drf_spectacular.views import SpectacularJSONAPIView

from webapp.ui.views import health

APPS = [app.removeprefix("webapp.") for app in settings.INSTALLED_APPS if app.startswith("webapp.")]
WITH_API = [app for app in APPS if app not in ("ui", "search", "public")]
WITH_PAGES = [app for app in APPS if app not in ("ui", "search", "packaging")]

api_patterns: list[URLPattern | URLResolver] = [
    path("schema/", SpectacularJSONAPIView.as_view(), name="schema"),
    *(path("", include(f"webapp.{app}.api")) for app in WITH_API),
]
urlpatterns = [
    path("healthz", health, name="health"),
    path("api/v1/", include((api_patterns, "api"))),
    *(path("", include(f"webapp.{app}.urls")) for app in WITH_PAGES),
]
handler400 = "webapp.ui.views.bad_request"
handler404 = "webapp.ui.views.not_found"
handler500 = "webapp.ui.views.server_error"
