from webapp.ocr.api import engines, reports, sets, truth

urlpatterns = [*sets.router.urls, *truth.router.urls, *reports.router.urls, *engines.router.urls]
