import pytest

from tests.audit_pages import as_alto, clean_lines, misread_lines
from tests.generated import image
from tests.webapp.text.conftest import api, ocr, settle  # noqa: F401 (fixtures)
from webapp.collections.options import change_settings


@pytest.fixture
def audited(collection):
    change_settings(
        collection, {"switched_off": ["genre", "pages", "records"], "ocr_pages": "none"}
    )
    return collection


def volume(name, readings, shade=250, **options):
    """The files of a volume, with a function for the lines of each of its pages."""
    files = {}
    for number, lines_of in enumerate(readings, 1):
        files[f"{name}/{number:04}.png"] = image(shade - number, size=(100, 100))
        files[f"{name}/{number:04}.xml"] = as_alto(lines_of(number), **options)
    return files


@pytest.fixture
def volumes(audited, upload):
    """One that was read well, and one that was not."""
    upload(
        volume("good", [clean_lines] * 3),
        volume("bad", [misread_lines] * 3, 240, engine="Blur"),
        name="Spring",
    )
    return audited.documents.get(name="good"), audited.documents.get(name="bad")
