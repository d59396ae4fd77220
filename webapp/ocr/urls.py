from django.urls import include, path

from webapp.ocr.views import reports, sets

app_name = "ocr"
in_collection = [
    path("", sets.index, name="index"),
    path("sets/new/", sets.new, name="new-test-set"),
    path("sets/<int:test_set_id>/", sets.detail, name="test-set"),
    path("sets/<int:test_set_id>/files/", sets.files, name="truth-files"),
    path("sets/<int:test_set_id>/rename/", sets.rename, name="rename-test-set"),
    path("sets/<int:test_set_id>/delete/", sets.delete, name="delete-test-set"),
    path("sets/<int:test_set_id>/runs/new/", reports.new, name="new-test-run"),
    path("reports/<int:test_run_id>/", reports.report, name="report"),
    path("reports/<int:test_run_id>/pages/<int:page_id>/", reports.page, name="page"),
    path("reports/<int:test_run_id>/files/", reports.files, name="output-files"),
    path("reports/<int:test_run_id>/rename/", reports.rename, name="rename-test-run"),
    path("reports/<int:test_run_id>/delete/", reports.delete, name="delete-test-run"),
]
urlpatterns = [path("collections/<int:collection_id>/ocr/", include(in_collection))]
