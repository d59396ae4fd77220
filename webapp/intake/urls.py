from django.urls import include, path

from webapp.intake import delivered, views

app_name = "intake"
in_collection = [
    path("upload/", views.upload, name="upload"),
    path("uploads/<int:upload_id>/", views.detail, name="upload-detail"),
    path("uploads/<int:upload_id>/report/", views.whole_report, name="upload-report"),
    path("uploads/<int:upload_id>/close/", views.close, name="close-upload"),
    path("uploads/<int:upload_id>/resume/", views.resume, name="resume-upload"),
    path("files/", views.files, name="files"),
    path("files/dismiss/", views.dismiss, name="dismiss-files"),
    path("documents/join/", views.join, name="join"),
    path("documents/<int:document_id>/add-text/", views.add_text, name="add-text"),
    path(
        "documents/<int:document_id>/pages/<int:number>/put-back/",
        delivered.put_scan_back,
        name="put-back",
    ),
]
urlpatterns = [path("collections/<int:collection_id>/", include(in_collection))]
