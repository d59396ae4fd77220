from django.urls import include, path

from webapp.ocr.urls import reports, sets, synthesis

app_name = "ocr"
in_collection = [*sets.urlpatterns, *reports.urlpatterns, *synthesis.urlpatterns]
urlpatterns = [path("collections/<int:collection_id>/ocr/", include(in_collection))]
