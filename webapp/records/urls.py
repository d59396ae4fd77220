from django.urls import include, path

from webapp.records import views

app_name = "records"
in_collection = [
    path("documents/details/", views.details, name="details"),
    path("records/", views.index, name="index"),
    path("records/<int:document_id>/", views.correct, name="correct"),
]
urlpatterns = [path("collections/<int:collection_id>/", include(in_collection))]
