from django.urls import include, path

from webapp.audit import views
from webapp.audit.rereading import views as rereading

app_name = "audit"
in_collection = [
    path("", views.index, name="index"),
    path("rereading/", rereading.index, name="rereading"),
    path("rereading/sample/", rereading.sample_again, name="sample-again"),
    path("rereading/read-again/", rereading.read_again, name="read-again"),
    path("volumes/", views.volume_list, name="volumes"),
    path("pages/", views.page_list, name="pages"),
]
urlpatterns = [path("collections/<int:collection_id>/audit/", include(in_collection))]
