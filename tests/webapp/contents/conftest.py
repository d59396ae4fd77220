import pytest

from tests.annotated import NOTES_BOX, TABLE_BOX, book
from tests.webapp.pages.conftest import add_document  # noqa: F401 (a fixture)
from tests.webapp.text.conftest import api, settle  # noqa: F401 (fixtures)
from webapp.labels.changes import review
from webapp.labels.labellings import labelling_for


@pytest.fixture
def outline(collection, people):
    def give(page, **boxes):
        return review(collection, labelling_for("pages"), {page.pk: boxes}, by=people["editor"])

    return give


@pytest.fixture
def pages(collection, upload, outline, settle):  # noqa: F811
    """The book's, outlined by a person so that no test depends on the detectors."""
    collection.switched_off = ["genre", "pages", "records", "audit"]
    collection.save()
    upload({"book.pdf": book()})
    pages = list(collection.documents.get().pages.all())
    for page in pages:
        outline(page, footnote=[NOTES_BOX], table=[TABLE_BOX])
    settle()
    return pages


@pytest.fixture
def listed(api):  # noqa: F811
    return lambda name, **query: api(f"{name}/", **query).json()["results"]
