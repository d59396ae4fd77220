from webapp.ocr.api import coverage, drafts, engines, reports, sets, synthesis, truth

urlpatterns = [
    *sets.router.urls,
    *truth.router.urls,
    *drafts.router.urls,
    *reports.router.urls,
    *engines.router.urls,
    *coverage.router.urls,
    *synthesis.router.urls,
]
