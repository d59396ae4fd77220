from django.urls import include, path

from webapp.text import views

app_name = "text"
in_collection = [
    path("documents/<int:document_id>/pages/<int:number>/layer/", views.choose, name="choose"),
    path("text/read/", views.read, name="read"),
]
urlpatterns = [path("collections/<int:collection_id>/", include(in_collection))]
