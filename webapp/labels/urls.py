from django.urls import include, path

from webapp.labels import views

app_name = "labels"
in_collection = [
    path("review/<slug:key>/", views.queue, name="queue"),
    path("review/<slug:key>/answer/", views.answer, name="answer"),
    path("review/<slug:key>/history/", views.history, name="history"),
    path("label-changes/<int:change_id>/undo/", views.undo, name="undo"),
]
urlpatterns = [path("collections/<int:collection_id>/", include(in_collection))]
