from django.urls import include, path

from webapp.links import views

app_name = "links"
in_collection = [
    path("new/", views.new, name="new"),
    path("<int:link_id>/", views.detail, name="detail"),
    path("<int:link_id>/revoke/", views.revoke, name="revoke"),
]
urlpatterns = [path("collections/<int:collection_id>/links/", include(in_collection))]
