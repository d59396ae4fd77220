from django.urls import URLPattern, include, path

app_name = "audit"
in_collection: list[URLPattern] = []
urlpatterns = [path("collections/<int:collection_id>/audit/", include(in_collection))]
