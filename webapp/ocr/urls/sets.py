from django.urls import path

from webapp.ocr.views import sets, test_runs

urlpatterns = [
    path("", sets.index, name="index"),
    path("sets/new/", sets.new, name="new-test-set"),
    path("sets/<int:test_set_id>/", sets.detail, name="test-set"),
    path("sets/<int:test_set_id>/files/", sets.files, name="truth-files"),
    path("sets/<int:test_set_id>/rename/", sets.rename, name="rename-test-set"),
    path("sets/<int:test_set_id>/delete/", sets.delete, name="delete-test-set"),
    path("sets/<int:test_set_id>/runs/new/", test_runs.new, name="new-test-run"),
    path("reports/<int:test_run_id>/files/", test_runs.files, name="output-files"),
    path("reports/<int:test_run_id>/rename/", test_runs.rename, name="rename-test-run"),
    path("reports/<int:test_run_id>/delete/", test_runs.delete, name="delete-test-run"),
]
