from django.urls import include, path

from webapp.ocr.urls import reports, sets

app_name = "ocr"
in_collection = [*sets.urlpatterns, *reports.urlpatterns]
urlpatterns = [path("collections/<int:collection_id>/ocr/", include(in_collection))]
