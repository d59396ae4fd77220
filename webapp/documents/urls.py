from django.urls import include, path

from webapp.documents.views import documents, uploads

app_name = "documents"
in_collection = [
    path("documents/", documents.index, name="index"),
    path("documents/<int:document_id>/", documents.detail, name="detail"),
    path("documents/<int:document_id>/rename/", documents.rename, name="rename"),
    path("documents/<int:document_id>/delete/", documents.delete, name="delete"),
    path("analyse/<slug:key>/", documents.analyse, name="analyse"),
    path("upload/", uploads.upload, name="upload"),
    path("uploads/<int:upload_id>/", uploads.detail, name="upload-detail"),
    path("uploads/<int:upload_id>/close/", uploads.close, name="close-upload"),
    path("files/", uploads.files, name="files"),
]
urlpatterns = [path("collections/<int:collection_id>/", include(in_collection))]
