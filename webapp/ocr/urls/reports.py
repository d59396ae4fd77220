from django.urls import path

from webapp.ocr.views import pages, reports

urlpatterns = [
    path("reports/<int:test_run_id>/", reports.report, name="report"),
    path("reports/<int:test_run_id>/pages/<int:page_id>/", pages.page, name="page"),
]
