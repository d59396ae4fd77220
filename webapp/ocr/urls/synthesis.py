from django.urls import path

from webapp.ocr.views import synthesis

urlpatterns = [
    path("test-data/new/", synthesis.new, name="new-synthesis"),
    path("test-data/<int:synthesis_id>/", synthesis.detail, name="synthesis"),
    path("test-data/<int:synthesis_id>/change/", synthesis.new, name="change-synthesis"),
    path("test-data/<int:synthesis_id>/start/", synthesis.start, name="start-synthesis"),
    path("test-data/<int:synthesis_id>/discard/", synthesis.discard, name="discard-synthesis"),
    path("test-data/<int:synthesis_id>/scans/", synthesis.scans, name="synthesis-scans"),
]
