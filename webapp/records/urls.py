from django.urls import include, path

from webapp.records import views

app_name = "records"
in_collection = [
    path("", views.index, name="index"),
    path("<int:document_id>/", views.correct, name="correct"),
]
urlpatterns = [path("collections/<int:collection_id>/records/", include(in_collection))]
