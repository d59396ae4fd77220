from django.urls import include, path

from webapp.documents import fonts, views

app_name = "documents"
in_collection = [
    path("documents/", views.index, name="index"),
    path("documents/delete/", views.delete_many, name="delete-many"),
    path("documents/restore/", views.restore_many, name="restore-many"),
    path("documents/<int:document_id>/", views.detail, name="detail"),
    path("documents/<int:document_id>/rename/", views.rename, name="rename"),
    path("documents/<int:document_id>/delete/", views.delete, name="delete"),
    path("analyse/<slug:key>/", views.analyse, name="analyse"),
]
urlpatterns = [
    path("collections/<int:collection_id>/", include(in_collection)),
    # Beside the stylesheets, so that a proxy which lets holders have those lets them have these.
    path("static/fonts/<slug:script>.otf", fonts.font, name="font"),
]
