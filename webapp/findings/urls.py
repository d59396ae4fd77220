from django.urls import include, path

from webapp.findings import views

app_name = "findings"
in_collection = [
    path("", views.index, name="index"),
    path("accept/", views.accept, name="accept"),
    path("reopen/", views.reopen, name="reopen"),
]
urlpatterns = [path("collections/<int:collection_id>/findings/", include(in_collection))]
