from django.urls import include, path

from webapp.audit.rereading import views as rereading
from webapp.audit.views import quality

app_name = "audit"
in_collection = [
    path("", quality.index, name="index"),
    path("rereading/", rereading.index, name="rereading"),
    path("rereading/sample/", rereading.sample_again, name="sample-again"),
    path("rereading/read-again/", rereading.read_again, name="read-again"),
    path("volumes/", quality.volume_list, name="volumes"),
    path("pages/", quality.page_list, name="pages"),
]
urlpatterns = [path("collections/<int:collection_id>/audit/", include(in_collection))]
