from django.urls import path

from webapp.ocr.views import comparisons, pages, reports

urlpatterns = [
    path("compare/", comparisons.compare, name="compare"),
    path("reports/<int:test_run_id>/", reports.report, name="report"),
    path("reports/<int:test_run_id>/pages/", reports.page_list, name="report-pages"),
    path("reports/<int:test_run_id>/pages/<int:page_id>/", pages.page, name="page"),
    path("reports/<int:test_run_id>/places/", pages.places, name="places"),
]
