from webapp.ocr.api import coverage, engines, reports, sets, truth

urlpatterns = [
    *sets.router.urls,
    *truth.router.urls,
    *reports.router.urls,
    *engines.router.urls,
    *coverage.router.urls,
]
