from django.urls import include, path

from webapp.audit.views import quality

app_name = "audit"
in_collection = [
    path("", quality.index, name="index"),
]
urlpatterns = [path("collections/<int:collection_id>/audit/", include(in_collection))]
