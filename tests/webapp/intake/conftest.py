import pytest

from webapp.collections.models import OcrPages


@pytest.fixture
def unanalysed(collection):
    collection.switched_off, collection.ocr_pages = (
        ["genre", "pages", "records", "audit"],
        OcrPages.NONE,
    )
    collection.save()
