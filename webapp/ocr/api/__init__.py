from webapp.ocr.api import reports, sets

urlpatterns = [*sets.router.urls, *reports.router.urls]
