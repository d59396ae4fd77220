from django.urls import include, path

from webapp.runs import views

app_name = "runs"
in_collection = [
    path("", views.index, name="index"),
    path("dismiss/", views.dismiss, name="dismiss"),
    path("<int:run_id>/", views.detail, name="detail"),
    path("<int:run_id>/cancel/", views.cancel, name="cancel"),
    path("<int:run_id>/pause/", views.pause, name="pause"),
    path("<int:run_id>/retry/", views.retry, name="retry"),
]
urlpatterns = [
    path("status/", views.status, name="status"),
    path("collections/<int:collection_id>/runs/", include(in_collection)),
]
