from django.urls import include, path

from webapp.pages import views

app_name = "pages"
in_collection = [
    path("", views.index, name="index"),
    path("volumes/", views.volume_list, name="volumes"),
    path("thresholds/", views.threshold_control, name="thresholds"),
    path("import/", views.import_labels, name="import"),
]
urlpatterns = [path("collections/<int:collection_id>/footnotes/", include(in_collection))]
