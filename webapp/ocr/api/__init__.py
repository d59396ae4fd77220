from webapp.ocr.api import reports, sets, truth

urlpatterns = [*sets.router.urls, *truth.router.urls, *reports.router.urls]
